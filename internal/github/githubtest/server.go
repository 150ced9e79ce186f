// Package githubtest is a loopback server for tests. It answers the parts of
// GitHub's REST API that specc reads, as GitHub's documentation says they answer.
package githubtest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

// Org owns every repository that is named without an owner.
const Org = "octo"

// ActionsApp is the id of GitHub Actions, which each Enterprise Server chooses for itself.
const ActionsApp = 7

// Repo is a repository with one branch, main.
type Repo struct {
	Name     string
	Archived bool
	Files    map[string][]byte // none for an empty repository
	Links    []string          // the files that are symbolic links
	// MaxListing is the number of entries past which a recursive tree is cut short.
	MaxListing int

	Refs      map[string]string // commits by tags/NAME and heads/NAME
	Annotated []string          // the refs that lead to a tag object

	States map[string]string // of workflows by path, where not active
	// Protection and Rules are JSON: required_status_checks, and a list of rules.
	Protection, Rules string
	// HideProtection leaves it out of the branch, as for a token that may not read it.
	HideProtection bool
	Statuses       []string // the contexts that other services report
}

// Server is GitHub Enterprise Server's API: its URL ends in /api/v3.
type Server struct {
	URL string
	// Latency delays each reply.
	Latency time.Duration
	// Intercept may answer a request in the server's place, and says whether it did.
	Intercept func(http.ResponseWriter, *http.Request) bool

	repos    []*Repo
	mutex    sync.Mutex
	requests []string
}

// Start serves the repositories until the test ends.
func Start(t testing.TB, repos ...*Repo) *Server {
	s := &Server{repos: repos}
	routes := http.NewServeMux()
	routes.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) { notFound(w) })
	routes.HandleFunc("GET /orgs/"+Org+"/repos", s.listRepos)
	routes.HandleFunc("GET /apps/github-actions", func(w http.ResponseWriter, _ *http.Request) { send(w, object{"id": ActionsApp}) })
	for pattern, handler := range repoRoutes {
		routes.HandleFunc("GET /repos/{owner}/{name}"+pattern, func(w http.ResponseWriter, r *http.Request) {
			wanted := strings.TrimPrefix(strings.ToLower(r.PathValue("owner"))+"/"+r.PathValue("name"), Org+"/")
			if i := slices.IndexFunc(repos, func(repo *Repo) bool { return strings.EqualFold(repo.Name, wanted) }); i >= 0 {
				handler(repos[i], w, r)
			} else {
				notFound(w)
			}
		})
	}
	server := httptest.NewServer(http.StripPrefix("/api/v3", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mutex.Lock()
		s.requests = append(s.requests, r.URL.Path)
		s.mutex.Unlock()
		time.Sleep(s.Latency)
		if s.Intercept == nil || !s.Intercept(w, r) {
			routes.ServeHTTP(w, r)
		}
	})))
	t.Cleanup(server.Close)
	s.URL = server.URL + "/api/v3"
	return s
}

// Requests counts those so far whose paths hold some text.
func (s *Server) Requests(part string) (count int) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, path := range s.requests {
		if strings.Contains(path, part) {
			count++
		}
	}
	return count
}

type object = map[string]any

func send(w http.ResponseWriter, value any) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(value) // the client may have given up
}

// Refuse answers with an error.
func Refuse(w http.ResponseWriter, status int, message string) {
	w.WriteHeader(status)
	send(w, object{"message": message})
}

func notFound(w http.ResponseWriter) { Refuse(w, http.StatusNotFound, "Not Found") }

// page cuts a list as the request asks, and links to the next part.
func page[T any](w http.ResponseWriter, r *http.Request, items []T) []T {
	query := r.URL.Query()
	size, _ := strconv.Atoi(cmp.Or(query.Get("per_page"), "30"))
	number, _ := strconv.Atoi(cmp.Or(query.Get("page"), "1"))
	size = min(size, 100)
	if number*size < len(items) {
		query.Set("page", strconv.Itoa(number+1))
		w.Header().Set("Link", fmt.Sprintf(`<http://%s/api/v3%s?%s>; rel="next"`, r.Host, r.URL.Path, query.Encode()))
	}
	return append([]T{}, items[min((number-1)*size, len(items)):min(number*size, len(items))]...)
}

func (s *Server) listRepos(w http.ResponseWriter, r *http.Request) {
	var list []object
	for _, repo := range s.repos {
		list = append(list, repo.summary())
	}
	send(w, page(w, r, list))
}
