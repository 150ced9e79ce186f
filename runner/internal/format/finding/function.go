package finding

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// FunctionName is what stays of a function's name with another compiler, other
// optimisation or moved lines: its scopes and its own name. It changes nothing
// in its own result. A C++ function outside any scope starts with "::", since a
// bare name is also what gcc gives for a static or local one, whatever its scope.
func FunctionName(file, printed string) string {
	if strings.HasSuffix(file, ".go") {
		return goNoise().ReplaceAllString(printed, "$1")
	}
	if strings.Contains(printed, "$LT$") || strings.Contains(printed, "$u") {
		printed = rustEscapes().Replace(printed)
	}
	printed = lambda().ReplaceAllString(printed, "${1}{lambda}")
	return scopedName(noise().ReplaceAllString(printed, ""))
}

// SameFunction compares two results of FunctionName. Lambdas go by the function that holds them.
func SameFunction(a, b string) bool {
	a, _, aIsLambda := strings.Cut(a, inLambda)
	b, _, bIsLambda := strings.Cut(b, inLambda)
	return aIsLambda == bIsLambda && (a == b || a == OwnName(b) || b == OwnName(a))
}

const inLambda, call = "::{lambda}", "operator()"

// functionAt names the first of some frames. gcc calls every lambda operator(). The function that
// holds it is in the arguments of a template that calls it, or else most likely its caller.
func functionAt(frames []Frame) string {
	at := slices.IndexFunc(frames, func(frame Frame) bool { return !strings.HasPrefix(frame.Function, call) && frame.Function != "_FUN" })
	if at < 1 || frames[0].Function == "_FUN" {
		return frames[0].Function
	}
	holder := ""
	if match := lambdaType().FindStringSubmatch(frames[at].Function); match != nil {
		holder = match[1]
	} else if frames[at].File == frames[0].File {
		holder = FunctionName(frames[at].File, frames[at].Function)
	}
	if holder == "" {
		return frames[0].Function
	}
	return strings.TrimPrefix(holder, "::") + inLambda + "::" + call
}

// OwnName is a result of FunctionName without its scopes.
func OwnName(name string) string {
	scopes, _, _ := strings.Cut(name, "operator ") // the type of a conversion has scopes too
	if at := strings.LastIndex(scopes, "::"); at >= 0 {
		return name[at+2:]
	}
	return name
}

func pattern(source string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(source) })
}

var (
	// Type arguments, and the numbers of closures.
	goNoise = pattern(`\[.*\]|(\.(?:func|gowrap|deferwrap|init))\.?\d+(?:\.\d+)*\b|-range\d+`)
	lambda  = pattern(`(^|::| )(?:\$_\d+|'lambda\d*')`)
	// A lambda's type, as gcc's debug information and the demangler spell it.
	lambdaType = pattern(`([\w:~]+)\((?:[^()]|\([^()]*\))*\)(?: const)?::[<{]lambda`)
	// Tags, Rust's hashes, the copies that optimisers make, and symbol versions.
	noise = pattern(`\(anonymous namespace\)::| ?\[(?:clone |abi:)[^\]]*\]|\[[0-9a-f]{8,16}\]|::h[0-9a-f]{16}\b|@.*|` +
		` ?\(?\.(?:isra|part|constprop|cold|lto_priv|localalias|llvm|__uniq|specialized|_omp_fn)\b.*`)
	operator    = pattern(`^operator(?:\(\)|\[\]|<<=|<<(?:$|[^\w:])|<=>|<=?|[-+*/%^&|~!=>,]+|"" ?\w+| [^(<]+)`)
	qualifiers  = pattern(`^(?: const| volatile| restrict| &&?)*`)
	rustEscapes = sync.OnceValue(func() *strings.Replacer {
		return strings.NewReplacer("_$LT$", "<", "_$u7b$", "{", "$LT$", "<", "$GT$", ">", "$u7b$", "{", "$u7d$", "}", "$u20$", " ",
			"$RF$", "&", "$BP$", "*", "$LP$", "(", "$RP$", ")", "$C$", ",", "$u5b$", "[", "$u5d$", "]", "..", "::")
	})
)

// scopedName leaves out the return type, and the arguments of functions and templates.
func scopedName(rest string) (name string) {
	hasArguments := false
	for rest != "" {
		taken := rest[:1]
		starts := name == "" || strings.HasSuffix(name, "::")
		switch first := rest[0]; {
		case first == 'o' && starts && operator().MatchString(rest):
			if taken = operator().FindString(rest); strings.HasPrefix(taken, "operator<<") && taken != "operator<<=" {
				taken = "operator<<"
			}
			name += operatorName(taken)
		case first == '(':
			taken, hasArguments = bracketed(rest), true
			taken += qualifiers().FindString(rest[len(taken):])
		case first == '{':
			taken = bracketed(rest)
			name += "{" + firstWord(taken) + "}"
		case first == '<' && (name == "" || strings.HasPrefix(rest, "<impl ")):
			taken = bracketed(rest)
			name += rustType(taken)
		case first == '<':
			taken, name = bracketed(rest), strings.TrimSuffix(name, "::")
		case first != ' ':
			name += taken
		case len(rest) > 1 && rest[1] != '<' && rest[1] != '(':
			name, hasArguments = "", false
		}
		rest = rest[len(taken):]
	}
	if hasArguments && OwnName(name) == name {
		return "::" + name
	}
	return name
}

// operatorName spells a conversion's type one way: gcc has both "unsigned long" and "long unsigned int".
func operatorName(text string) string {
	words := strings.Fields(text)
	if len(words) > 2 {
		words = slices.DeleteFunc(words, func(word string) bool { return word == "int" })
		slices.Sort(words[1:])
	}
	return strings.Join(words, " ")
}

// bracketed is the start of a text as far as the bracket that closes its first.
func bracketed(text string) string {
	open := text[0]
	closing, depth := ")>}"[strings.IndexByte("(<{", open)], 0
	for i := range len(text) {
		switch {
		case text[i] == open:
			depth++
		case text[i] == closing && (closing != '>' || text[i-1] != '-'):
			if depth--; depth == 0 {
				return text[:i+1]
			}
		}
	}
	return text
}

func firstWord(text string) string {
	text = strings.TrimLeft(text, "{")
	return text[:strings.IndexAny(text+"}", "(#: }<")]
}

// rustType reads <TYPE> or <TYPE as TRAIT>, and leaves out their type arguments.
func rustType(text string) (name string) {
	for rest := strings.TrimSuffix(text[1:], ">"); rest != ""; {
		taken := rest[:1]
		if taken == "<" {
			taken = bracketed(rest)
		} else {
			name += taken
		}
		rest = rest[len(taken):]
	}
	if strings.ContainsAny(name, " (") {
		return "<" + name + ">"
	}
	return name
}

// anonymous matches the functions in which any leak or overflow may start, and frames without a name.
var anonymous = pattern(`^(?:__interceptor_|_*[a-z]*san[_:]|__sanitizer|operator (?:new|delete)|` +
	`(?:malloc|calloc|realloc|reallocarray|free|aligned_alloc|posix_memalign|memalign|_*strn?dup|mem(?:cpy|move|set|cmp)|str(?:n?len|n?cpy|n?cmp|n?cat))$|\(|<(?:null|unknown)|\?|$)`)

// isAnonymous reports whether a function is a checker's own, or has no name. It then says nothing of where a bug is.
func isAnonymous(function string) bool {
	return anonymous().MatchString(strings.TrimPrefix(strings.TrimPrefix(function, "::"), "(anonymous namespace)::"))
}
