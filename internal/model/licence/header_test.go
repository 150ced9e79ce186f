package licence

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestHeaderOf(t *testing.T) {
	const (
		holder = "# Copyright A\n"
		id     = "# " + IDTag + " ISC\n"
		box    = "#*******\n#  / __| |  \n#\n" + holder + "#\n" + id + "#\n########\n"
		ignore = "# " + ignoreStart + "\n"
		terms  = "# Permission is hereby granted.\n\n# WITHOUT WARRANTY OF ANY KIND\n"
	)
	for name, c := range map[string]struct{ text, want string }{
		"no comment":                 {"on: push\n", ""},
		"another comment":            {"# Checks each licence.\non: push\n", ""},
		"right above a key":          {holder + id + "on: push\n", holder + id},
		"a box, with its spaces":     {box + "\non: push\n", box},
		"other comments follow":      {holder + id + "\n# Runs it.\non: push\n", holder + id},
		"other comments come first":  {"# Title\n\n" + holder + "on: push\n", "# Title\n\n" + holder},
		"tags in two paragraphs":     {holder + "\n" + id + "\non: push\n", holder + "\n" + id},
		"terms in more paragraphs":   {holder + "\n" + terms + "\n# Runs it.\non: push\n", holder + "\n" + terms},
		"after the document's start": {"%YAML 1.1\n---\n" + holder + id + "on: push\n", holder + id},
		"before it":                  {holder + id + "---\n# Runs it.\non: push\n", holder + id},
		"on its line":                {"--- " + holder + "on: push\n", holder},
		"beside the schema's line":   {"# yaml-language-server: x\n\n" + holder + "# yaml-language-server: x\non: push\n", holder},
		"tags below a key":           {"name: a\n# Why.\n\n" + holder + "\n" + id + "on: push\n", holder + "\n" + id},
		"tags in the last line":      {holder + "on: push\n" + id[:len(id)-1], holder + "\n" + id},
		"more tags below":            {holder + id + "on: push\n# " + IDTag + " MIT\n", holder + id},
		"mere words below a key":     {"on: push\n# Copyright years are checked here.\n", ""},
		"tags in a script":           {"run: |\n  " + holder + "  " + id, ""},
		"a script that seeks a tag":  {holder + id + "run: grep '" + IDTag + " .'\n", holder + id + ignore},
		"one that was hidden":        {"a:\n  " + ignore + "  run: grep '" + IDTag + " .'\n", ignore},
		"an odd line end":            {"# Copyright A\u2028on: push\n", "# Copyright A on: push\n"},
	} {
		assert.Equal(t, c.want, HeaderOf(c.text), name)
	}
}

func TestAHeaderNeedsNoWordOfCopyright(t *testing.T) {
	for _, header := range []string{
		"# (c) 2020 Ada\n",
		"# Ada Ltd. All rights reserved.\n",
		"# This file is in the public domain.\n",
		"# Distributed under the Boost Software License, Version 1.0.\n",
		"# Use of this source code is governed by a BSD-style\n# license that can be found in the LICENSE file.\n",
		"# Released under the GPLv2.\n",
		"# GNU General Public License v3.0+ (see COPYING)\n",
		"# This is free software; see the file COPYING.\n",
	} {
		assert.Equal(t, header, HeaderOf(header+"\n# Runs the tests under valgrind.\non: push\n"))
	}
}

func TestIsComplete(t *testing.T) {
	for holder, want := range map[string]bool{"Copyright(c) A": true, "Copyright (C) A": true, "© A": true, "(c) A": false, "Copyrighted": false} {
		assert.Equal(t, want, IsComplete(holder+"\n"+IDTag+" ISC\n"), holder)
	}
}
