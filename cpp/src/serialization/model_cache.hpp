// The section of a model file that stores trained data, so that loading skips training. Only a build of the same
// sources can read it.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "model/lesson_snapshot.hpp"
#include "util/binary_archive.hpp"

namespace foveate {

/// Returns the hash of the library's sources. The build generates the definition.
const char* source_hash();

using DatabasesByPolarity = std::map<DescriptorPolarity, std::shared_ptr<const DescriptorDatabase>>;

void write_cache(const LessonSnapshot& lessons, ArchiveWriter& writer);

/// Deserializes the trained members of `models` and returns the descriptor databases. Returns std::nullopt if the cache
/// tag differs from source_hash() or validation fails; `source` is then partly consumed and `models` must be retrained.
std::optional<DatabasesByPolarity> read_cache(ByteSource& source,
                                              const std::vector<std::shared_ptr<LessonModel>>& models);

}  // namespace foveate
