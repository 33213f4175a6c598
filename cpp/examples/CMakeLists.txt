# A standalone project. Install foveate, then configure with -DCMAKE_PREFIX_PATH=<its install prefix>.
cmake_minimum_required(VERSION 3.21)
project(foveate_examples LANGUAGES CXX)

find_package(foveate REQUIRED)

add_executable(find_brackets find_brackets.cpp)
target_link_libraries(find_brackets PRIVATE foveate::foveate)

enable_testing()
add_test(NAME find_brackets COMMAND find_brackets)
