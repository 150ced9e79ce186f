package disk

import "debug/elf"

// IsDebugFile recognises what objcopy --only-keep-debug leaves of a program: its tables, without its code.
func IsDebugFile(path string) bool {
	file, err := elf.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	code := file.Section(".text")
	return code != nil && code.Type == elf.SHT_NOBITS
}

// OwnFunctions lists those that a program defines, but for weak ones such as a sanitizer's. A file that is gone has none.
func OwnFunctions(program string) (names []string) {
	file, err := elf.Open(program)
	if err != nil {
		return nil
	}
	defer file.Close()
	// Only the full table has those that -fvisibility=hidden keeps to the program.
	symbols, err := file.Symbols()
	if err != nil {
		symbols, _ = file.DynamicSymbols() // a static program has none
	}
	for _, symbol := range symbols {
		if symbol.Section != elf.SHN_UNDEF && elf.ST_BIND(symbol.Info) != elf.STB_WEAK && elf.ST_TYPE(symbol.Info) == elf.STT_FUNC {
			names = append(names, symbol.Name)
		}
	}
	return names
}

// BuildID is the same for the copies of a program, and empty if it has none.
func BuildID(program string) string {
	file, err := elf.Open(program)
	if err != nil {
		return ""
	}
	defer file.Close()
	var id []byte
	if note := file.Section(".note.gnu.build-id"); note != nil {
		id, _ = note.Data() // one that cannot be read matches nothing
	}
	return string(id)
}
