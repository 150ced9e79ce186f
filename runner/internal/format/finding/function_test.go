package finding

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestFunctionsKeepTheirNameAcrossTools(t *testing.T) {
	for want, spellings := range map[string][]string{
		"parse":               {"parse.isra.0", "parse.part.3.constprop.1", "parse.cold", "parse.llvm.1234", "parse@@LIB_1", "parse<int>"},
		"operator_count":      {"operator_count.part.0"},
		"::peek":              {"peek(int)", "(anonymous namespace)::peek()", "void peek<int>(int) [clone .isra.0]", "char const* peek<a<b> >(void (*)(int))"},
		"ns::Box::get":        {"ns::Box<int>::get(int) const", "std::vector<int, std::allocator<int> > ns::Box<char>::get[abi:cxx11]<1>(int) const &&"},
		"ns::Box::~Box":       {"ns::Box<int>::~Box()"},
		"ns::Box::operator<":  {"ns::Box<int>::operator<(ns::Box<int> const&)", "bool ns::Box::operator< <int>(int)", "bool ns::Box::operator<<int>(int)"},
		"ns::Box::operator<<": {"ns::Box::operator<<(int)", "B& ns::Box::operator<<<int>(int)", "B& ns::Box::operator<< <int>(int)"},
		"Box::operator->":     {"Box<int>::operator->() const"},
		"Box::operator[]":     {"Box<int>::operator[](unsigned long)"},
		"Box::operator new[]": {"Box::operator new[](unsigned long)"},

		"Box::operator long unsigned": {"Box::operator unsigned long()", "Box::operator long unsigned int"},
		"run::{lambda}::operator()": {
			"run(int)::$_0::operator()() const", "auto run(int)::$_12::operator()<int>(int) const",
			"run()::'lambda0'(int)::operator()(int) const", "run(int) const::{lambda(int)#2}::operator()(int) const",
		},
		"app::Pool::take::{closure}": {
			"<app::Pool<u8>>::take::{closure#0}", "app::Pool<T>::take::{{closure}}::h0123456789abcdef", "<app[5e1f03a9c2d4b687]::Pool<fn() -> u8>>::take::<u8>::{closure#1}",
			"app::Pool$LT$T$GT$::take::_$u7b$$u7b$closure$u7d$$u7d$::hfedcba9876543210 (.llvm.42)",
		},
		"<app::Pool as core::Drop>::drop": {"<app::Pool<u8> as core::Drop>::drop", "_$LT$app..Pool$LT$T$GT$$u20$as$u20$core..Drop$GT$::drop::h0123456789abcdef"},
	} {
		for _, printed := range append(spellings, want) {
			assert.Equal(t, want, FunctionName("a.cpp", printed), printed)
		}
	}
	for _, printed := range []string{"x.org/m.(*Pool[go.shape.int]).Take.func2", "x.org/m.(*Pool[...]).Take.func1.3", "x.org/m.(*Pool).Take.func"} {
		assert.Equal(t, "x.org/m.(*Pool).Take.func", FunctionName("a.go", printed))
	}
}

func TestOnlyABareNameMatchesAnotherScope(t *testing.T) {
	same := func(a, b string) bool { return SameFunction(FunctionName("", a), FunctionName("", b)) }
	assert.True(t, same("get", "ns::Box<int>::get(int)"))
	assert.True(t, same("ns::f()::$_0::operator()() const", "f::{lambda}::operator()"))
	assert.False(t, same("f()::$_0::operator()() const", "operator()<int>"))
	assert.False(t, same("f()::$_0::operator()() const", "f"))
	assert.False(t, same("get(int)", "Box::get(int)"))
	assert.False(t, same("A::get()", "B::get()"))
	assert.False(t, same("f()::$_0::operator()()", "g()::$_0::operator()()"))
	assert.False(t, same("A::operator std::string()", "string"))
	assert.False(t, same("", "get"))
}

func FuzzFunctionName(f *testing.F) {
	for _, seed := range []string{"<", "(", "{", "a<b", "operator", "operator ", "<->", " ", "{}"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, printed string) {
		assert.LessOrEqual(t, len(FunctionName("", printed)), 4*len(printed)+2)
	})
}

func reportsOf(parser func(func(Report)) *Parser, log string) (reports []Report) {
	p := parser(func(report Report) { reports = append(reports, report) })
	fmt.Fprintln(p, log)
	p.Finish()
	return reports
}

func TestAFindingOutsideTheSourcesGoesByItsAllocatorsCaller(t *testing.T) {
	long := "lib::Table<" + strings.Repeat("std::string, ", 40) + "int>::grow(int)"
	for frame, want := range map[string]string{"in " + long + " (/lib/l.so+0x1)": "lib::Table::grow", " (<unknown module>)": "malloc"} {
		reports := reportsOf(NewSanitizer, "Direct leak of 4 byte(s) in 1 object(s) allocated from:\n  #0 0x1 in malloc (/t+0x1)\n  #1 0x2 "+frame)
		require.Len(t, reports, 1)
		entry := Entry(reports[0].Locate(func(string) (string, bool) { return "", false }))
		assert.Equal(t, want, entry.Function)
		assert.Equal(t, want != "malloc", IsAcceptable(entry))
	}
}

func TestValgrindsUnnamedErrorIsNotHiddenByAnother(t *testing.T) {
	log := "==1== Invalid read of size 1\n==1==    at 0x1: old (/a.c:1)\n==1== \n==1== Illegal memory pool address\n==1==    at 0x2: fresh (/a.c:2)\n==1== \n" +
		"==1== Process terminating with default action\n==1==    at 0x3: end (/a.c:3)\n==1== \n==1== ERROR SUMMARY: 2 errors from 2 contexts"
	reports := reportsOf(NewValgrind, log)
	require.Len(t, reports, 2)
	assert.Equal(t, []Frame{{Function: "fresh", File: "/a.c", Line: 2}}, reports[1].Frames)
}

func TestGCCsLambdasGoByTheFunctionThatHoldsThem(t *testing.T) {
	for callers, want := range map[string]string{
		"one(char*) /repo/a.cpp:9": "one::{lambda}::operator()",
		"operator() /repo/a.cpp:8\n #2 0x1 in ns::Box<int>::get() /repo/a.cpp:9": "ns::Box::get::{lambda}::operator()",
		"__invoke_impl<void, start(int (*)(int))::<lambda()>&> /usr/invoke.h:61": "start::{lambda}::operator()",
		"_FUN /repo/a.cpp:3\n #2 0x1 in qsort /usr/msort.c:1":                    "operator()",
	} {
		reports := reportsOf(NewSanitizer, "==1==ERROR: AddressSanitizer: SEGV on 0\n #0 0x1 in operator() /repo/a.cpp:3\n #1 0x1 in "+callers)
		assert.Equal(t, want, Entry(reports[0].Locate(inProject)).Function, callers)
	}
}
