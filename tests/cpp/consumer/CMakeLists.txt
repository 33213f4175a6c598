# A demanding host: its own Eigen and Highway, compiled for this very processor, in the same program as ours.
cmake_minimum_required(VERSION 3.21)
project(host LANGUAGES CXX)

get_filename_component(checkout ../../.. ABSOLUTE)
if(NOT MSVC)
  add_compile_options(-march=native)
endif()

function(describe_settings out)
  get_directory_property(options COMPILE_OPTIONS)
  get_directory_property(definitions COMPILE_DEFINITIONS)
  set(${out} "${CMAKE_BUILD_TYPE}|${CMAKE_CXX_FLAGS}|${CMAKE_CXX_STANDARD}|${BUILD_SHARED_LIBS}|${BUILD_TESTING}|\
${CMAKE_POSITION_INDEPENDENT_CODE}|${CMAKE_CXX_VISIBILITY_PRESET}|${options}|${definitions}" PARENT_SCOPE)
endfunction()

describe_settings(before)
if(AS_SUBDIRECTORY)
  add_subdirectory(${checkout} foveate)
else()
  find_package(foveate REQUIRED)
endif()
describe_settings(after)
get_target_property(options foveate::foveate INTERFACE_COMPILE_OPTIONS)
get_target_property(definitions foveate::foveate INTERFACE_COMPILE_DEFINITIONS)
if(NOT before STREQUAL after OR options OR definitions OR TARGET foveate_tests OR TARGET _core)
  message(FATAL_ERROR "foveate changed its host: '${before}' became '${after}'; it passes on ${options} ${definitions}")
endif()

add_executable(host symbol_conflict_test.cpp ${checkout}/cpp/examples/find_brackets.cpp
  ${checkout}/third_party/highway/hwy/abort.cc ${checkout}/third_party/highway/hwy/targets.cc)
target_include_directories(host SYSTEM PRIVATE ${checkout}/third_party/eigen ${checkout}/third_party/highway)
target_link_libraries(host PRIVATE foveate::foveate)

enable_testing()
add_test(NAME host COMMAND host)
