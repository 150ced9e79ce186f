package drift

import (
	"maps"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"example.com/specc/internal/base/archive"
	"example.com/specc/runner/stamp"
)

// differingMembers unpacks two archives, and names the files that they do not have alike.
func differingMembers(before, after []byte) (names []string, olds, news stamp.Files, err error) {
	if olds, err = archive.Read(before); err == nil {
		news, err = archive.Read(after)
	}
	if err != nil {
		return nil, nil, nil, err
	}
	all := stamp.Files{}
	maps.Copy(all, olds)
	maps.Copy(all, news)
	for _, name := range all.Paths() {
		if (olds[name] == nil) != (news[name] == nil) || string(olds[name]) != string(news[name]) {
			names = append(names, name)
		}
	}
	return names, olds, news, nil
}

func explainArchive(before, after string) (details []string) {
	names, olds, news, err := differingMembers([]byte(before), []byte(after))
	if err != nil {
		return []string{"it is no archive of plain files: " + err.Error()}
	}
	for _, name := range names {
		switch {
		case olds[name] == nil:
			details = append(details, name+" added")
		case news[name] == nil:
			details = append(details, name+" removed")
		default:
			details = append(details, name+": "+explainText(string(olds[name]), string(news[name])))
		}
	}
	return details
}

// diffArchives shows what lies inside. It is empty where an archive comes or goes whole, or cannot be read.
func diffArchives(before, after []byte) string {
	names, olds, news, _ := differingMembers(before, after)
	var diff strings.Builder
	for _, name := range names {
		inside := archive.Path + "/" + name
		diff.WriteString(udiff.Unified("a/"+inside, "b/"+inside, string(olds[name]), string(news[name])))
	}
	return diff.String()
}
