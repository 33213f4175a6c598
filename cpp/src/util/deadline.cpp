#include "util/deadline.hpp"

#include <utility>

namespace foveate {
namespace {

constexpr double kHeartbeatIntervalSeconds = 0.05;

thread_local Deadline* current_deadline = nullptr;

}  // namespace

Deadline::Deadline(std::optional<double> timeout_seconds, std::function<void()> heartbeat)
    : timeout_seconds_(timeout_seconds), heartbeat_(std::move(heartbeat)), enclosing_deadline_(current_deadline) {
  require(timeout_seconds.value_or(0) >= 0, "timeout is ", timeout_seconds.value_or(0), "; pass 0 or more seconds");
  current_deadline = this;
}

Deadline::~Deadline() { current_deadline = enclosing_deadline_; }

void check_cancellation() {
  Deadline* deadline = current_deadline;
  if (deadline == nullptr || (!deadline->timeout_seconds_ && !deadline->heartbeat_)) return;
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - deadline->start_time_;
  if (deadline->timeout_seconds_ && elapsed.count() >= *deadline->timeout_seconds_) {
    throw TimeoutError(concatenate_message("the search exceeded timeout=", *deadline->timeout_seconds_,
                                           " seconds; increase timeout, or narrow scale, angle or roi"));
  }
  if (deadline->heartbeat_ && elapsed.count() - deadline->last_heartbeat_seconds_ >= kHeartbeatIntervalSeconds) {
    deadline->last_heartbeat_seconds_ = elapsed.count();
    deadline->heartbeat_();
  }
}

}  // namespace foveate
