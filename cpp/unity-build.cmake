# Unity builds with one translation unit per source directory, so that each header is parsed once per directory.
# File-local names must therefore be unique within their directory.

function(foveate_enable_unity_build target)
  if(NOT FOVEATE_UNITY_BUILD)
    set_target_properties(${target} PROPERTIES UNITY_BUILD OFF)
    return()
  endif()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  # GCC takes an included .cpp file for a header, and warns about each class with a member of a file-local type.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources EXCLUDE REGEX "/(source_hash|kernels_unity|support/main)\\.cpp$|\\.cc$")
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH directory)
    cmake_path(GET directory FILENAME group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# Replaces the kernels in the list `sources_variable` with one generated file that includes them all. CMake's unity build
# cannot join them: hwy/foreach_target.h includes the whole translation unit once per SIMD target, by its name.
function(foveate_join_kernels sources_variable)
  set(sources ${${sources_variable}})
  set(content "")
  foreach(source IN LISTS ${sources_variable})
    file(STRINGS ${source} dispatch_include REGEX "hwy/foreach_target.h")
    if(dispatch_include)
      list(REMOVE_ITEM sources ${source})
      string(APPEND content "#include \"${source}\"  // NOLINT(bugprone-suspicious-include)\n")
    endif()
  endforeach()
  # Each kernel redefines HWY_TARGET_INCLUDE, so it is restored at the end, for the next target.
  set(target_include "#undef HWY_TARGET_INCLUDE\n#define HWY_TARGET_INCLUDE \"kernels_unity.cpp\"\n")
  set(unity_source ${PROJECT_BINARY_DIR}/generated/kernels_unity.cpp)
  file(CONFIGURE OUTPUT ${unity_source} @ONLY
    CONTENT "${target_include}#include <hwy/foreach_target.h>\n@content@${target_include}")
  set_source_files_properties(${unity_source} PROPERTIES
    INCLUDE_DIRECTORIES ${PROJECT_BINARY_DIR}/generated SKIP_PRECOMPILE_HEADERS ON)
  set(${sources_variable} ${sources} ${unity_source} PARENT_SCOPE)
endfunction()
