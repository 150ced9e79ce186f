package publish

import (
	"cmp"
	"errors"
	"regexp"
	"strings"
)

// CheckRepository refuses what `runner.from` would. It does not quote the text, which may be a URL with a token.
func CheckRepository(repository string) error {
	if !regexp.MustCompile(`^[A-Za-z0-9][\w-]*/[\w.-]*[\w-]$`).MatchString(repository) || strings.HasSuffix(repository, ".git") {
		return errors.New("name the repository as OWNER/NAME, without .git; an address goes after --url")
	}
	return nil
}

// A Remote is a git repository to publish to.
type Remote struct {
	URL string
	// Dir is where a relative URL starts, and where git's settings for reaching it are read.
	Dir string
}

// DefaultURL is a repository's address on a server, which is empty for github.com.
func DefaultURL(server, repository string) string {
	return strings.TrimRight(cmp.Or(server, "https://github.com"), "/") + "/" + repository + ".git"
}

// String is the URL without its credentials.
func (r Remote) String() string { return r.hide(r.URL) }

// hide takes credentials out of a text: the URL's own, and those of any that git made of it by insteadOf.
func (r Remote) hide(text string) string {
	// A password may hold any character, so it is taken to end at the last @.
	if found := regexp.MustCompile(`^(?:.*?://(.+@)|([^/]*:.*@))`).FindStringSubmatch(r.URL); found != nil {
		text = strings.ReplaceAll(text, cmp.Or(found[1], found[2]), "")
	}
	return regexp.MustCompile(`://[^/\s]*@`).ReplaceAllString(text, "://")
}
