cmake_minimum_required(VERSION 3.21)

file(STRINGS pyproject.toml foveate_version REGEX "^version = ")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" foveate_version "${foveate_version}")
project(foveate VERSION ${foveate_version} LANGUAGES CXX)

option(FOVEATE_PYTHON "Build the Python extension" OFF)
option(FOVEATE_TESTS "Build the C++ tests" OFF)
option(FOVEATE_FUZZ "Build the fuzzer of model files; needs Clang" OFF)
option(FOVEATE_BENCHMARKS "Build the C++ benchmarks" OFF)
option(FOVEATE_INSTALL "Install the library, its headers and its CMake package" ${PROJECT_IS_TOP_LEVEL})
option(FOVEATE_SINGLE_SIMD_TARGET
  "Compile the kernels only for AVX2 on x86-64, or the compiler's baseline elsewhere, without run-time dispatch" OFF)
option(FOVEATE_UNITY_BUILD "Compile each source directory as one translation unit" ON)
option(FOVEATE_CCACHE "Compile through ccache if it is installed" ${PROJECT_IS_TOP_LEVEL})
option(FOVEATE_MOLD "Link with mold if it is installed" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

if(FOVEATE_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  find_program(FOVEATE_CCACHE_PROGRAM ccache)
  if(FOVEATE_CCACHE_PROGRAM)
    set(CMAKE_CXX_COMPILER_LAUNCHER ${FOVEATE_CCACHE_PROGRAM})
  endif()
endif()

if(FOVEATE_MOLD)
  include(CheckLinkerFlag)
  check_linker_flag(CXX -fuse-ld=mold FOVEATE_HAS_MOLD)
  if(FOVEATE_HAS_MOLD)
    add_link_options(-fuse-ld=mold)
  endif()
endif()

find_package(Threads REQUIRED)
include(cpp/unity-build.cmake)

# Gives `target` the private headers, definitions and flags of the core. None of them reaches an embedding program.
function(foveate_use_internals target)
  set(vendored ${PROJECT_SOURCE_DIR}/third_party)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/cpp/src)
  target_include_directories(${target} SYSTEM PRIVATE ${vendored}/eigen ${vendored}/highway ${vendored}/pocketfft)
  target_compile_definitions(${target} PRIVATE
    # Private namespaces, so that a host's own copies of these libraries cannot clash with ours.
    Eigen=foveate_eigen hwy=foveate_hwy pocketfft=foveate_pocketfft
    EIGEN_DONT_PARALLELIZE POCKETFFT_NO_MULTITHREADING POCKETFFT_CACHE_SIZE=16
    # The kernels need vectors of a fixed width, of four to sixteen floats.
    "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SSE4|HWY_AVX3_ZEN4|HWY_AVX3_SPR|HWY_AVX10_2|HWY_ALL_SVE|HWY_NEON_BF16|HWY_RVV)"
    HWY_BROKEN_EMU128=0)
  if(FOVEATE_SINGLE_SIMD_TARGET)
    # No -march flag: with FMA enabled outside the kernels, results would differ from those of the portable build.
    target_compile_definitions(${target} PRIVATE HWY_COMPILE_ONLY_STATIC)
    if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
      target_compile_definitions(${target} PRIVATE HWY_BASELINE_TARGETS=HWY_AVX2)
    endif()
  endif()
  if(MSVC)
    target_compile_options(${target} PRIVATE /bigobj /permissive- /utf-8)
  else()
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wno-psabi
      # A host's -ffast-math would remove our checks for NaN, and a host without a build type would get slow code.
      -fno-finite-math-only -fno-math-errno $<$<CONFIG:>:-O3>)
  endif()
endfunction()

# Compiles `target` at -O1 in optimized builds. For bindings and tests, whose run time is spent in the core.
function(foveate_reduce_optimization target)
  if(NOT MSVC)
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release,RelWithDebInfo>:-O1>)
  endif()
endfunction()

file(GLOB_RECURSE foveate_sources CONFIGURE_DEPENDS cpp/src/*.cpp)
file(GLOB_RECURSE foveate_headers CONFIGURE_DEPENDS cpp/src/*.hpp cpp/include/*.hpp)
set(source_hash ${PROJECT_BINARY_DIR}/source_hash.cpp)
add_custom_command(OUTPUT ${source_hash}
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=${source_hash} -DPOINTER_SIZE=${CMAKE_SIZEOF_VOID_P} -P source-hash.cmake
  DEPENDS ${foveate_sources} ${foveate_headers} cpp/source-hash.cmake
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/cpp VERBATIM)
if(FOVEATE_UNITY_BUILD)
  foveate_join_kernels(foveate_sources)
endif()
add_library(foveate STATIC ${foveate_sources} ${source_hash}
  third_party/highway/hwy/abort.cc third_party/highway/hwy/targets.cc)
add_library(foveate::foveate ALIAS foveate)
foveate_use_internals(foveate)
foveate_enable_unity_build(foveate)
# By default, ccache does not cache a compilation that uses a precompiled header.
if(NOT CMAKE_CXX_COMPILER_LAUNCHER)
  target_precompile_headers(foveate PRIVATE
    <algorithm> <array> <cmath> <functional> <memory> <mutex> <optional> <sstream> <string> <vector> <Eigen/Core>)
endif()
target_compile_features(foveate PUBLIC cxx_std_17)
target_include_directories(foveate PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/cpp/include>)
target_link_libraries(foveate PRIVATE Threads::Threads)
set_target_properties(foveate PROPERTIES
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)

if(FOVEATE_INSTALL)
  include(CMakePackageConfigHelpers)
  include(GNUInstallDirs)
  set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/foveate)
  install(TARGETS foveate EXPORT foveate-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(DIRECTORY cpp/include/ TYPE INCLUDE)
  install(EXPORT foveate-targets NAMESPACE foveate:: DESTINATION ${package_directory})
  write_basic_package_version_file(foveate-config-version.cmake COMPATIBILITY SameMinorVersion)
  install(FILES cpp/foveate-config.cmake ${PROJECT_BINARY_DIR}/foveate-config-version.cmake
    DESTINATION ${package_directory})
  install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/foveate)
  install(DIRECTORY third_party/eigen third_party/highway third_party/pocketfft
    DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/foveate
    FILES_MATCHING REGEX "/(LICENSE|COPYING)[^/]*$" REGEX "/(eigen/Eigen|highway/hwy)$" EXCLUDE)
endif()

if(FOVEATE_PYTHON)
  find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
  execute_process(COMMAND ${Python_EXECUTABLE} -m pybind11 --cmakedir
    OUTPUT_VARIABLE pybind11_cmake_directory OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  find_package(pybind11 CONFIG REQUIRED HINTS ${pybind11_cmake_directory})
  file(GLOB binding_sources CONFIGURE_DEPENDS python/bindings/*.cpp)
  pybind11_add_module(_core NO_EXTRAS ${binding_sources})
  foveate_reduce_optimization(_core)
  foveate_enable_unity_build(_core)
  target_include_directories(_core PRIVATE cpp/src)
  target_compile_definitions(_core PRIVATE FOVEATE_VERSION="${PROJECT_VERSION}")
  target_link_libraries(_core PRIVATE foveate)
  install(TARGETS _core DESTINATION foveate COMPONENT python)
endif()

if(FOVEATE_TESTS)
  enable_testing()
  file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS tests/cpp/*.cpp)
  list(FILTER test_sources EXCLUDE REGEX "/consumer/(opencv/)?[^/]*$")
  add_executable(foveate_tests ${test_sources})
  foveate_use_internals(foveate_tests)
  foveate_reduce_optimization(foveate_tests)
  foveate_enable_unity_build(foveate_tests)
  # With Clang 22 or later, doctest names its cases by line number, and those collide in a unity build.
  target_compile_definitions(foveate_tests PRIVATE DOCTEST_COUNTER=__COUNTER__)
  target_include_directories(foveate_tests PRIVATE tests/cpp)
  target_include_directories(foveate_tests SYSTEM PRIVATE third_party/doctest)
  target_link_libraries(foveate_tests PRIVATE foveate Threads::Threads)
  add_test(NAME foveate_tests COMMAND foveate_tests)
endif()

if(FOVEATE_FUZZ)
  # Only the reader has coverage instrumentation: instrumenting the search too leaves a few executions per second.
  set_source_files_properties(cpp/src/serialization/model_file.cpp cpp/src/serialization/model_cache.cpp
    cpp/src/util/model_container.cpp cpp/src/classic/classic_model_file.cpp
    PROPERTIES COMPILE_OPTIONS -fsanitize=fuzzer-no-link)
  foreach(reader IN ITEMS model_file classic_model_file)
    add_executable(fuzz_${reader} tests/fuzz/${reader}.cpp)
    foveate_use_internals(fuzz_${reader})
    target_include_directories(fuzz_${reader} PRIVATE tests/cpp)
    target_link_libraries(fuzz_${reader} PRIVATE foveate)
    target_link_options(fuzz_${reader} PRIVATE -fsanitize=fuzzer)
  endforeach()
endif()

if(FOVEATE_BENCHMARKS)
  file(GLOB benchmark_sources CONFIGURE_DEPENDS tests/benchmarks/*.cpp)
  foreach(source IN LISTS benchmark_sources)
    cmake_path(GET source STEM benchmark)
    add_executable(${benchmark} ${source})
    foveate_use_internals(${benchmark})
    target_link_libraries(${benchmark} PRIVATE foveate)
  endforeach()
endif()
