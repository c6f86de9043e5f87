cmake_minimum_required(VERSION 3.18)
project(logistic CXX)
set(CMAKE_CXX_STANDARD 17)

add_executable(logistic src/main.cc)
include(src/metal.cmake)

enable_testing()
add_test(NAME cpu COMMAND logistic cpu 1000)
add_test(NAME gpu COMMAND logistic gpu 1000)
