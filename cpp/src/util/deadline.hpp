#pragma once

#include <chrono>
#include <functional>
#include <optional>

#include "foveate/options.hpp"
#include "util/argument_checks.hpp"

namespace foveate {

/// Cooperative cancellation of a long call, by a timeout or by a `heartbeat` callback that throws. While it exists, it
/// applies to every check_cancellation() on the thread that constructed it, unless a newer Deadline exists there.
class Deadline {
 public:
  Deadline(std::optional<double> timeout_seconds, std::function<void()> heartbeat);
  Deadline(const Deadline&) = delete;
  Deadline& operator=(const Deadline&) = delete;
  ~Deadline();

 private:
  friend void check_cancellation();

  std::optional<double> timeout_seconds_;
  std::function<void()> heartbeat_;
  std::chrono::steady_clock::time_point start_time_ = std::chrono::steady_clock::now();
  double last_heartbeat_seconds_ = 0;  // since start_time_
  Deadline* enclosing_deadline_;
};

/// Throws TimeoutError once the timeout of this thread's Deadline has elapsed, and calls its heartbeat at most every
/// 50 ms. Does nothing on a thread without one, such as a worker of a ThreadPool.
void check_cancellation();

/// The same for a loop over the rows of an image. It reads the clock only for some rows, and never for a small image.
inline void check_cancellation_at_row(int row_index) {
  constexpr int kRowsPerCheck = 64;
  if (row_index % kRowsPerCheck == kRowsPerCheck - 1) check_cancellation();
}

}  // namespace foveate
