// Reading and writing model files. docs/model-file.md specifies the format.
#pragma once

#include <optional>
#include <string>

#include "model/lesson_registry.hpp"
#include "util/model_container.hpp"
#include "util/thread_pool.hpp"

namespace foveate {

/// An immutable copy of the recognizer state that a model file stores.
struct RecognizerSnapshot {
  std::shared_ptr<const LessonSnapshot> lessons;
  RecognizerSettings settings;
};

ModelWriter make_model_writer(const RecognizerSnapshot& snapshot);

struct LoadedModel {
  LessonRegistry registry;
  bool is_from_cache = false;  ///< false if the lessons were retrained
};

/// Throws std::invalid_argument, with the cause, unless `source` is exactly one valid model file.
LoadedModel read_model(ByteSource& source, ThreadPool& thread_pool);

/// Returns whether `a` and `b` serialize to the same bytes.
bool are_lessons_equal(const LessonSource& a, const LessonSource& b);

}  // namespace foveate
