cmake_minimum_required(VERSION 3.21)
project(kernels CXX CUDA)

enable_testing()
foreach(name scale reverse tally vote)
  add_executable(${name}_test ${name}.cu)
  add_test(NAME ${name} COMMAND ${name}_test)
endforeach()
