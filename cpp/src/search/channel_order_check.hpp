// Detects that an image of undeclared channel order could be reported with a wrong label.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include "model/lesson_snapshot.hpp"

namespace foveate {

/// Thread-safe. It caches its results, so only the first call after a change of the lessons takes time.
class ChannelOrderCheck {
 public:
  /// Throws std::invalid_argument if a lesson of known channel order, with red and blue swapped, is recognized as
  /// another label.
  void check_lessons(const std::shared_ptr<const LessonSnapshot>& snapshot);

 private:
  std::string describe_confusion(const LessonSnapshot& snapshot);

  std::mutex mutex_;
  std::weak_ptr<const LessonSnapshot> checked_snapshot_;
  std::string error_message_;  // for checked_snapshot_; empty if there is no confusion
  std::map<std::pair<std::uint32_t, std::uint32_t>, bool> is_confused_by_checksums_;
};

}  // namespace foveate
