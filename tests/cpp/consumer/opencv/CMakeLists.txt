# A host that passes cv::Mat through foveate/opencv.hpp. Debian's package of OpenCV's core has no CMake configuration.
cmake_minimum_required(VERSION 3.21)
project(opencv_host LANGUAGES CXX)

find_package(foveate REQUIRED)
find_path(OPENCV_INCLUDE_DIRECTORY opencv2/core.hpp PATH_SUFFIXES opencv5 opencv4 REQUIRED)
find_library(OPENCV_CORE_LIBRARY opencv_core REQUIRED)

add_executable(opencv_host opencv_test.cpp)
target_include_directories(opencv_host SYSTEM PRIVATE ${OPENCV_INCLUDE_DIRECTORY} ../../../../third_party/doctest)
target_link_libraries(opencv_host PRIVATE foveate::foveate ${OPENCV_CORE_LIBRARY})

enable_testing()
add_test(NAME opencv_host COMMAND opencv_host)
