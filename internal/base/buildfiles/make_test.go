package buildfiles

import (
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
)

func TestFixedCompilers(t *testing.T) {
	t.Parallel()
	for makefile, want := range map[string]string{
		"CC = gcc\r\nCPPC=g++ # C++\r\n":                     "{CC: $CC, CPPC: $CXX}",
		"export CC := $(CROSS)gcc-12  -std=c99\nLD ?= gcc\n": "{CC: $CC -std=c99, LD: $CC}",
		"ifdef MAC\nCC = clang\nelse\nCC = gcc\nendif\n":     "{CC: $CC}",
		"ifdef OLD\nCC = gcc -m32\nelse\nCC = gcc\nendif\n":  "{}",
		"CC = gcc\nCC += -std=c99\n":                         "{}",
		"CC = gcc $(FLAGS)\nCXX = mpic++\nLD = ld\n":         "{}",
		"CC ?= gcc\nHOSTCC = gcc\nall:\n\tCC=gcc ./build\n":  "{}",
		"CC = gcc\nunit: CC = g++\n":                         "{}",
		"CC = gcc\nCXX = g++\ncheck:\n\t$(MAKE) -C tests\n":  "{CXX: $CXX}",
	} {
		var settings []Setting
		for _, fixed := range (Project{Files: fstest.MapFS{"lib/makefile": {Data: []byte(makefile)}, "lib/tests/Makefile": {Data: []byte("CC = g++\nCXX = g++\n")}}, System: "make", Dir: "lib"}).FixedCompilers() {
			settings = append(settings, fixed.Setting)
		}
		assert.Equal(t, want, Defines(settings), makefile)
	}
}
