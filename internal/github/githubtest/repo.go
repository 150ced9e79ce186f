package githubtest

import (
	"cmp"
	"crypto/sha1"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"path"
	"slices"
	"strings"
)

var repoRoutes = map[string]func(*Repo, http.ResponseWriter, *http.Request){
	"":                            func(repo *Repo, w http.ResponseWriter, _ *http.Request) { send(w, repo.summary()) },
	"/git/trees/{id}":             (*Repo).tree,
	"/git/blobs/{id}":             (*Repo).blob,
	"/git/ref/{ref...}":           (*Repo).ref,
	"/git/matching-refs/{ref...}": (*Repo).matchingRefs,
	"/git/tags/{id}":              (*Repo).tag,
	"/actions/workflows":          (*Repo).workflows,
	"/branches/main":              (*Repo).branch,
	"/rules/branches/main":        (*Repo).rules,
	"/commits/main/status":        (*Repo).statuses,
	"/commits/main/check-runs": func(_ *Repo, w http.ResponseWriter, _ *http.Request) {
		send(w, object{"total_count": 0, "check_runs": []object{}})
	},
	"/branches/main/protection/required_status_checks": func(_ *Repo, w http.ResponseWriter, _ *http.Request) {
		Refuse(w, http.StatusForbidden, "Resource not accessible by integration")
	},
}

func objectID(kind string, content []byte) string {
	return fmt.Sprintf("%x", sha1.Sum(append(fmt.Appendf(nil, "%s %d\x00", kind, len(content)), content...)))
}

func (repo *Repo) summary() object {
	return object{"name": repo.Name, "full_name": Org + "/" + repo.Name, "default_branch": "main", "archived": repo.Archived}
}

func (repo *Repo) tree(w http.ResponseWriter, r *http.Request) {
	if len(repo.Files) == 0 {
		Refuse(w, http.StatusConflict, "Git Repository is empty.")
		return
	}
	all, prefixes := map[string]object{}, map[string]string{"main": ""}
	for file, content := range repo.Files {
		all[file] = object{"type": "blob", "mode": "100644", "size": len(content)}
		if slices.Contains(repo.Links, file) {
			all[file]["mode"] = "120000"
		}
		for folder := path.Dir(file); folder != "." && all[folder] == nil; folder = path.Dir(folder) {
			id := objectID("tree", []byte(folder))
			all[folder], prefixes[id] = object{"type": "tree", "mode": "040000", "sha": id}, folder+"/"
		}
	}
	prefix, ok := prefixes[r.PathValue("id")]
	if !ok {
		notFound(w)
		return
	}
	entries, recursive := []object{}, r.URL.Query().Has("recursive")
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if inner, ok := strings.CutPrefix(name, prefix); ok && (recursive || !strings.Contains(inner, "/")) {
			if all[name]["path"] = inner; all[name]["type"] == "blob" {
				all[name]["sha"] = objectID("blob", repo.Files[name])
			}
			entries = append(entries, all[name])
		}
	}
	truncated := recursive && repo.MaxListing > 0 && len(entries) > repo.MaxListing
	if truncated {
		entries = entries[:repo.MaxListing]
	}
	send(w, object{"sha": r.PathValue("id"), "tree": entries, "truncated": truncated})
}

func (repo *Repo) blob(w http.ResponseWriter, r *http.Request) {
	for _, content := range repo.Files {
		if objectID("blob", content) != r.PathValue("id") {
			continue
		}
		if strings.Contains(r.Header.Get("Accept"), ".raw") {
			_, _ = w.Write(content) // the client may have given up
		} else {
			send(w, object{"encoding": "base64", "content": content})
		}
		return
	}
	notFound(w)
}

func (repo *Repo) reference(ref string) object {
	target := object{"type": "commit", "sha": repo.Refs[ref]}
	if slices.Contains(repo.Annotated, ref) {
		target = object{"type": "tag", "sha": objectID("tag", []byte(ref))}
	}
	return object{"ref": "refs/" + ref, "object": target}
}

func (repo *Repo) ref(w http.ResponseWriter, r *http.Request) {
	if repo.Refs[r.PathValue("ref")] == "" {
		notFound(w)
		return
	}
	send(w, repo.reference(r.PathValue("ref")))
}

func (repo *Repo) matchingRefs(w http.ResponseWriter, r *http.Request) {
	found := []object{}
	for _, ref := range slices.Sorted(maps.Keys(repo.Refs)) {
		if strings.HasPrefix(ref, r.PathValue("ref")) {
			found = append(found, repo.reference(ref))
		}
	}
	send(w, found)
}

func (repo *Repo) tag(w http.ResponseWriter, r *http.Request) {
	for _, ref := range repo.Annotated {
		if objectID("tag", []byte(ref)) == r.PathValue("id") {
			send(w, object{"object": object{"type": "commit", "sha": repo.Refs[ref]}})
			return
		}
	}
	notFound(w)
}

func (repo *Repo) workflows(w http.ResponseWriter, r *http.Request) {
	var list []object
	for _, file := range slices.Sorted(maps.Keys(repo.Files)) {
		if path.Dir(file) == ".github/workflows" {
			list = append(list, object{"path": file, "state": cmp.Or(repo.States[file], "active")})
		}
	}
	send(w, object{"total_count": len(list), "workflows": page(w, r, list)})
}

func (repo *Repo) branch(w http.ResponseWriter, _ *http.Request) {
	branch := object{"name": "main", "protected": repo.Protection != ""}
	if !repo.HideProtection {
		checks := cmp.Or(repo.Protection, `{"enforcement_level": "off", "contexts": [], "checks": []}`)
		branch["protection"] = object{"enabled": repo.Protection != "", "required_status_checks": json.RawMessage(checks)}
	}
	send(w, branch)
}

func (repo *Repo) rules(w http.ResponseWriter, r *http.Request) {
	var rules []json.RawMessage
	if err := json.Unmarshal([]byte(cmp.Or(repo.Rules, "[]")), &rules); err != nil {
		panic(err)
	}
	send(w, page(w, r, rules))
}

func (repo *Repo) statuses(w http.ResponseWriter, _ *http.Request) {
	list := []object{}
	for _, context := range repo.Statuses {
		list = append(list, object{"context": context, "state": "success"})
	}
	send(w, object{"statuses": list})
}
