// Reads format version 1, which release 0.1 wrote.
#pragma once

#include "serialization/model_records.hpp"

namespace foveate {

/// Reads the part of the file between its header and its cache. Throws std::invalid_argument for an invalid value.
/// A lesson that was taught without an origin has none; compute_version1_origin returns it.
StoredModel read_version1_model(ByteSource& source);

/// Returns the default origin of release 0.1, which format version 1 does not store.
Point compute_version1_origin(const LessonSource& lesson);

}  // namespace foveate
