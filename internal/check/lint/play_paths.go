package lint

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// enter goes where the words that start a command say: into a container, or another folder.
func (p *play) enter(words []string) {
	start := slices.IndexFunc(words, func(word string) bool { return word == "docker" || word == "podman" })
	if start < 0 {
		if slices.ContainsFunc(words, func(word string) bool { return word == "-C" || strings.HasPrefix(word, "--chdir") }) {
			p.dir = unknown
		}
		return
	}
	options, _ := containerIn(words[start:])
	mounts, dir := map[string]string{}, unknown
	for _, option := range options {
		switch name, value := option[0], option[1]; name {
		case "-v", "--volume":
			if parts := strings.Split(value, ":"); len(parts) > 1 {
				mounts[path.Clean(parts[1])] = p.resolve(parts[0])
			}
		case "-w", "--workdir":
			dir = value
		case "-e", "--env":
			if name, value, ok := strings.Cut(value, "="); ok {
				p.variables[name] = value
			}
		}
	}
	p.mounts, p.dir = mounts, unknown
	p.dir = p.resolve(dir)
}

// resolve gives a path from the machine's root.
func (p *play) resolve(file string) string {
	switch file = strings.ReplaceAll(file, `\`, "/"); {
	case !isKnown(file) || strings.ContainsAny(file, "%*:~"):
		return unknown
	case !path.IsAbs(file) && !isKnown(p.dir):
		return unknown
	case !path.IsAbs(file):
		return path.Join(p.dir, file)
	case p.mounts == nil:
		return path.Clean(file)
	}
	for folder := path.Clean(file); folder != "/"; folder = path.Dir(folder) {
		if outside, mounted := p.mounts[folder]; mounted {
			return path.Join(outside, strings.TrimPrefix(path.Clean(file), folder))
		}
	}
	return path.Join("/container", file)
}

// inRepository turns a path on the machine into one of the repository's files.
func (p *play) inRepository(folder string) string {
	if inside, ok := strings.CutPrefix(folder+"/", p.checkout+"/"); ok && isKnown(folder) {
		return cmp.Or(strings.TrimSuffix(inside, "/"), ".")
	}
	return unknown
}
