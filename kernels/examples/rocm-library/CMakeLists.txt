cmake_minimum_required(VERSION 3.18)
project(tinyblas CXX)
set(CMAKE_CXX_STANDARD 17)

add_library(matvec OBJECT src/matvec.cc)
add_executable(tinyblas src/main.cc)
target_link_libraries(tinyblas PRIVATE matvec)

enable_testing()
add_test(NAME one-element COMMAND tinyblas test 1)
add_test(NAME uneven-size COMMAND tinyblas test 333)
