// The part of a model file between its header and its cache, in the current format version.
#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "model/lesson_snapshot.hpp"
#include "util/binary_archive.hpp"

namespace foveate {

/// Everything that a model file stores, except for trained data.
struct StoredModel {
  RecognizerSettings settings;
  std::vector<LessonSource> lessons;
  std::unordered_map<std::string, LabelSettings> settings_by_label;
};

void write_lesson(const LessonSource& lesson, ArchiveWriter& writer);
void write_stored_model(const RecognizerSettings& settings, const LessonSnapshot& lessons, ArchiveWriter& writer);

/// Throws std::invalid_argument for an invalid value, and NewerReleaseError for a record of a newer release.
StoredModel read_stored_model(ByteSource& source);

/// Throws std::invalid_argument if the count exceeds kMaxLessonCount.
std::uint64_t read_lesson_count(ByteSource& source);

}  // namespace foveate
