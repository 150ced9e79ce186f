package flame

import (
	"bufio"
	"io"
	"path"
	"regexp"
	"strconv"
	"strings"
)

// ReadCallgrind adds the instructions of a dump that was made with --separate-callers, and returns its totals by event.
func (s *Stacks) ReadCallgrind(dump io.Reader) (totals map[string]float64, err error) {
	s.Exact, totals = true, map[string]float64{}
	var program, object, function string
	var events []string
	// A name is given once, as in "fn=(12) main", and then only its number.
	names, cost, ofCall := map[string]string{}, 0, false
	resolve := func(kind, value string) string {
		number, name, defines := strings.Cut(value, " ")
		if defines {
			names[kind+number] = name
		}
		return names[kind+number]
	}
	lifetime := regexp.MustCompile(`'(_|[a-z]|static)([ ,>])`)
	endFunction := func() {
		if cost > 0 {
			s.add(program, callgrindFrames(lifetime.ReplaceAllString(function, "\x00$1$2"), object), cost)
		}
		cost = 0
	}
	lines := bufio.NewScanner(dump)
	lines.Buffer(nil, 64<<20)
	for lines.Scan() {
		line := lines.Text()
		key, value, _ := strings.Cut(line, "=")
		switch words := strings.Fields(line[:min(len(line), 4096)]); {
		case key == "fn":
			endFunction()
			function = resolve("fn", value)
		case key == "ob":
			endFunction()
			object = resolve("ob", value)
		case key == "cfn" || key == "cob":
			resolve(key[1:], value)
		case key == "calls":
			ofCall = true // the next line has the callee's cost, which is listed again under its own name
		case len(words) > 0 && strings.ContainsAny(line[:1], "0123456789+-*"):
			if len(words) > 1 && !ofCall {
				count, _ := strconv.Atoi(words[1])
				cost += count
			}
			ofCall = false
		case len(words) < 2:
		case words[0] == "cmd:":
			program = plainName(path.Base(words[1]))
		case words[0] == "events:":
			events = words[1:]
		case words[0] == "totals:":
			for i, word := range words[1:min(len(words), len(events)+1)] {
				totals[events[i]], _ = strconv.ParseFloat(word, 64)
			}
		}
	}
	endFunction()
	return totals, lines.Err()
}

// callgrindFrames reads "function'caller'caller", where a number is a depth of recursion, and a zero byte a name's own apostrophe.
func callgrindFrames(context, object string) (frames []string) {
	for i, name := range strings.Split(context, "'") {
		switch unnamed := strings.HasPrefix(name, "0x"); {
		case unnamed && i == 0:
			frames = append(frames, plainName("["+path.Base(object)+"]"))
		case !unnamed && name != "(below main)" && strings.Trim(name, "0123456789") != "":
			frames = append(frames, plainName(strings.ReplaceAll(name, "\x00", "'")))
		}
	}
	return frames
}
