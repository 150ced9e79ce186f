// Package licence has specc's licence, and finds the user's in a file's header.
package licence

import _ "embed"

// ID names specc's licence in SPDX's list.
const ID = "MIT"

// Text is the LICENSE at the top of specc's source, which a package cannot embed from here.
//
//go:embed LICENSE
var Text string

// SPDX's tags, and whom the first names in specc's own files.
const (
	CopyrightTag = "SPDX-FileCopyrightText:"
	IDTag        = "SPDX-License-Identifier:"
	Holder       = "The specc authors"
)

// Tags are the SPDX lines of a file that specc wrote, each behind a comment's mark such as "# ".
func Tags(mark string) string {
	return mark + CopyrightTag + " " + Holder + "\n" + mark + IDTag + " " + ID + "\n"
}
