package publish

import (
	"context"
	"fmt"
	goversion "go/version"
	"io"

	"example.com/specc/internal/model/lock"
	"example.com/specc/internal/model/version"
)

// A Comparison is a tag as it was built here, beside what the remote has.
type Comparison struct {
	Tag string
	// Commit was built here. Published is the remote's, and empty if it lacked the tag.
	Commit, Published string
	// Go built Commit. PublishedGo and Files are set where the two commits differ.
	Go, PublishedGo string
	Files           []string
}

// Same reports whether the remote has the commit that was built.
func (c Comparison) Same() bool { return c.Published != "" && c.Commit == c.Published }

// Result is what was found at a remote, before any push.
type Result struct {
	Built []Comparison // one for each program
	// Runner and Tool are this release's tags as the remote has them now. A tag that it lacks is empty.
	Runner, Tool lock.Pin
}

// Verify builds the programs and compares them with the remote's tags. It changes nothing.
func Verify(ctx context.Context, remote Remote, programs []Program, progress io.Writer) (*Result, error) {
	return run(ctx, remote, programs, progress, false)
}

// Push builds the programs, and pushes the tags that the remote lacks: all of them, or none.
func Push(ctx context.Context, remote Remote, programs []Program, progress io.Writer) (*Result, error) {
	return run(ctx, remote, programs, progress, true)
}

func run(ctx context.Context, remote Remote, programs []Program, progress io.Writer, push bool) (*Result, error) {
	s, err := openStore(ctx, remote)
	if err != nil {
		return nil, err
	}
	defer s.close()
	// A wrong address shows here, before minutes of building.
	tags, err := s.remoteTags(ctx)
	if err != nil {
		return nil, fmt.Errorf("cannot reach %s; it must exist, and may be empty: %w", remote, err)
	}
	result := &Result{}
	var missing []string
	for _, p := range programs {
		c := Comparison{Tag: p.Tag, Published: tags[p.Tag]}
		if push || c.Published != "" {
			fmt.Fprintf(progress, "building %s for %d platforms\n", p.Tag, len(p.platforms))
			if err := c.build(ctx, s, p); err != nil {
				return nil, err
			}
		}
		switch result.Built = append(result.Built, c); {
		case !push || c.Same():
		case c.Published != "":
			return nil, c.taken(remote)
		default:
			missing, tags[c.Tag] = append(missing, c.Tag), c.Commit
		}
	}
	if missing != nil {
		if err := s.push(ctx, missing); err != nil {
			return nil, fmt.Errorf("cannot push to %s, so no file was changed: %w", remote, err)
		}
	}
	pin := func(tag string) lock.Pin {
		if tags[tag] == "" {
			return lock.Pin{}
		}
		return lock.Pin{Ref: tag, Commit: tags[tag]}
	}
	result.Runner, result.Tool = pin(lock.RunnerTag+version.Release), pin(lock.ToolTag+version.Release)
	return result, nil
}

func (c *Comparison) build(ctx context.Context, s *store, p Program) error {
	files, err := p.files(ctx)
	if err != nil {
		return err
	}
	first := p.binary(p.platforms[0])
	c.Go = goOf(files[first])
	c.Commit, err = s.commit(ctx, p.Tag, fmt.Sprintf("Publish %s %s\n\nBuilt with %s.\n", p.title, version.Release, c.Go), files)
	if err != nil || c.Published == "" || c.Same() {
		return err
	}
	published, err := s.fetch(ctx, p.Tag)
	if err != nil {
		return err
	}
	binary, _ := s.git(ctx, nil, "cat-file", "blob", published+":"+first) // the tag may hold anything
	c.PublishedGo = goOf(binary)
	c.Files, err = s.changed(ctx, c.Commit, published)
	return err
}

// Cause says why two commits of one tag are likely to differ.
func (c Comparison) Cause() string {
	switch {
	case c.Go != c.PublishedGo:
		cause := fmt.Sprintf("the likely cause is Go's version: %s built the published one, and %s this one", c.PublishedGo, c.Go)
		if goversion.IsValid(c.PublishedGo) {
			cause += "; to build with the same, set GOTOOLCHAIN=" + c.PublishedGo
		}
		return cause
	case len(c.Files) == 0:
		return fmt.Sprintf("%s built both and the files are the same, so the commit was made in another way", c.Go)
	}
	return fmt.Sprintf("%s built both, so Go's version is not the cause: the source differs, or the commit was altered", c.Go)
}

func (c Comparison) taken(remote Remote) error {
	return fmt.Errorf("%s has the tag %s already, at %s and not at %s, and specc never moves a tag\n  %s\n  %s\n  nothing was pushed, and no file was changed",
		remote, c.Tag, c.Published, c.Commit, c.Cause(),
		"to use what is there, write `runner: {from: OWNER/NAME}` in the configuration and run `specc pin`")
}
