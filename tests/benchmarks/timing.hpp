// Shared by the C++ benchmarks: the timer, and the reader of their raw input files.
#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <stdexcept>
#include <vector>

/// Returns the minimum wall-clock time of `function`, in seconds, over at least 3 runs and at least 0.04 s in total.
template <class Function>
double measure_min_seconds(const Function& function) {
  double min_seconds = HUGE_VAL;
  double total_seconds = 0;
  for (int run = 0; run < 3 || total_seconds < 0.04; ++run) {
    const auto start = std::chrono::steady_clock::now();
    function();
    const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    min_seconds = std::min(min_seconds, seconds);
    total_seconds += seconds;
  }
  return min_seconds;
}

inline std::vector<std::uint8_t> read_file_bytes(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot open " + path.string());
  return {std::istreambuf_iterator<char>(file), {}};
}
