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
