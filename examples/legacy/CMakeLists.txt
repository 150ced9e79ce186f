# A project that has no spec yet, and one old bug. docs/fixing.md starts from here.
cmake_minimum_required(VERSION 3.21)
project(words C)

add_executable(words_test words.c words_test.c)

enable_testing()
foreach(name count hash_short hash_long)
  add_test(NAME ${name} COMMAND words_test ${name})
endforeach()
