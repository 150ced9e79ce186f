package stacks

import (
	"cmp"
	"context"
	"debug/elf"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"example.com/specc/runner/internal/format/finding"
	"example.com/specc/runner/internal/toolchain/wrapper"
)

// names holds the frames at each place: several where functions were inlined.
type names map[place][]finding.Frame

// symbolize starts one program for each module of the project's. Those of the system get their names alone.
func (w *Watch) symbolize(ctx context.Context, places []place) names {
	found, byModule := names{}, map[*module][]uint64{}
	for _, p := range places {
		if _, seen := found[p]; !seen && p.module != nil {
			found[p], byModule[p.module] = nil, append(byModule[p.module], p.address)
		}
	}
	for m, addresses := range byModule {
		file := m.file
		functions, hasLines := readFunctions(file)
		ours := filepath.IsAbs(m.name) && w.sources.IsProgram(m.name)
		if ours && !hasLines {
			file = cmp.Or(wrapper.Unstripped(ctx, w.w, m.name), file)
			if functions, hasLines = readFunctions(file); !hasLines {
				w.w.Note("a stack has no lines in %s, which is stripped or was not compiled through specc: give it -g", programName(m.name))
			}
		}
		var around []elf.Symbol
		asked := slices.Clone(addresses)
		for i, address := range addresses {
			around = append(around, elf.Symbol{})
			if at := slices.IndexFunc(functions, func(f elf.Symbol) bool { return f.Value <= address && address < f.Value+f.Size }); at >= 0 {
				around[i], asked = functions[at], append(asked, functions[at].Value)
			}
		}
		var lines map[uint64][]finding.Frame
		if hasLines {
			lines = w.lookUpLines(ctx, file, slices.Compact(slices.Sorted(slices.Values(asked))))
		}
		for i, address := range addresses {
			frames, function := slices.Clone(lines[address]), around[i]
			// An optimizer that merges two calls gives them no line, and the function's first must do.
			if first := lines[function.Value]; len(frames) == 0 && len(first) > 0 {
				frames = slices.Clone(first[len(first)-1:])
			} else if len(frames) == 0 {
				frames = []finding.Frame{{}}
			}
			// Line tables alone leave a C++ function without its class.
			// llvm-symbolizer may also name a record of clang's coverage, whose offset it takes for an address.
			if outer := &frames[len(frames)-1]; outer.Function == "" || strings.HasPrefix(outer.Function, "__covrec_") || strings.HasPrefix(function.Name, "_ZN") && !strings.Contains(outer.Function, "::") {
				outer.Function = function.Name
			}
			found[place{m, address}] = frames
		}
	}
	w.demangle(ctx, found)
	return found
}

func readFunctions(path string) (functions []elf.Symbol, hasLines bool) {
	file, err := elf.Open(path)
	if err != nil {
		return nil, false
	}
	defer file.Close()
	symbols, err := file.Symbols()
	if err != nil {
		symbols, _ = file.DynamicSymbols() // a static program has none
	}
	functions = slices.DeleteFunc(symbols, func(symbol elf.Symbol) bool { return elf.ST_TYPE(symbol.Info) != elf.STT_FUNC })
	// Of a function's several names, the C library's public one is the shortest.
	slices.SortStableFunc(functions, func(a, b elf.Symbol) int { return len(a.Name) - len(b.Name) })
	return functions, file.Section(".debug_line") != nil
}

// symbolizer prefers LLVM's, since older binutils misread clang's debug information.
func (w *Watch) symbolizer() []string {
	versioned, _ := filepath.Glob("/usr/lib/llvm-*/bin/llvm-symbolizer")
	slices.Reverse(versioned)
	candidates := slices.Concat([]string{"llvm-symbolizer"}, versioned, []string{"addr2line"})
	if cross := w.w.Cell.Target.Cross; cross != nil {
		candidates = slices.Insert(candidates, len(candidates)-1, cross.Triple+"-addr2line")
	}
	switch at := slices.IndexFunc(candidates, w.w.Env.Has); {
	case at < 0:
		return nil
	case strings.HasSuffix(candidates[at], "addr2line"):
		return candidates[at : at+1]
	default:
		return []string{candidates[at], "--output-style=GNU"}
	}
}

func (w *Watch) lookUpLines(ctx context.Context, file string, addresses []uint64) map[uint64][]finding.Frame {
	tool := w.symbolizer()
	if tool == nil {
		w.w.Note("a stack has no lines, since neither addr2line nor llvm-symbolizer is installed: add binutils to the job's `packages`")
		return nil
	}
	var input strings.Builder
	for _, address := range addresses {
		fmt.Fprintf(&input, "%#x\n", address)
	}
	command := w.w.Command(append(tool, "-a", "-f", "-i", "-C", "-e", file)...)
	command.Stdin, command.Env["DEBUGINFOD_URLS"] = strings.NewReader(input.String()), ""
	output, err := command.Output(ctx)
	if err != nil {
		w.w.Note("a stack has no lines: %v", err)
	}
	found, address := map[uint64][]finding.Frame{}, uint64(0)
	for lines := strings.Split(output, "\n"); len(lines) > 1; lines = lines[1:] {
		if strings.HasPrefix(lines[0], "0x") {
			address, _ = strconv.ParseUint(lines[0], 0, 64)
			continue
		}
		location, _, _ := strings.Cut(lines[1], " (discriminator")
		colon := strings.LastIndexByte(location, ':')
		frame := finding.Frame{Function: strings.TrimPrefix(lines[0], "??"), File: strings.TrimPrefix(location[:max(colon, 0)], "??")}
		if frame.Line, _ = strconv.Atoi(location[colon+1:]); frame.Line > 0 {
			found[address] = append(found[address], frame)
		}
		lines = lines[1:]
	}
	return found
}

// demangle also takes the compilers' marks out of the names, such as Rust's hashes and escapes.
func (w *Watch) demangle(ctx context.Context, found names) {
	var mangled []*string
	var input strings.Builder
	for _, frames := range found {
		for i, frame := range frames {
			if strings.HasPrefix(frame.Function, "_Z") || strings.HasPrefix(frame.Function, "_R") {
				mangled = append(mangled, &frames[i].Function)
				input.WriteString(frame.Function + "\n")
			}
		}
	}
	if len(mangled) > 0 {
		command := w.w.Command("c++filt")
		command.Stdin = strings.NewReader(input.String())
		output, _ := command.Output(ctx) // the names stay as they are
		if lines := strings.Split(output, "\n"); output != "" && len(lines) == len(mangled) {
			for i, name := range mangled {
				*name = lines[i]
			}
		}
	}
	escapes := strings.NewReplacer("_$LT$", "<", "$LT$", "<", "$GT$", ">", "_$u7b$", "{", "$u7b$", "{", "$u7d$", "}", "$u20$", " ", "$RF$", "&", "$BP$", "*", "$u5b$", "[", "$u5d$", "]", "$C$", ",", "$LP$", "(", "$RP$", ")", "..", "::")
	for _, frames := range found {
		for i, frame := range frames {
			name, _, _ := strings.Cut(frame.Function, " (.")
			name, _, _ = strings.Cut(name, " [clone ")
			// gcc names the parts and the copies of a C function NAME.cold and NAME.isra.0.
			if before, _, _ := strings.Cut(name, "."); !strings.ContainsAny(name, ":( ") {
				name = before
			}
			if at := strings.LastIndex(name, "::h"); at > 0 && len(name)-at == len("::h")+16 {
				name = escapes.Replace(name[:at])
			}
			frames[i].Function = name
		}
	}
}
