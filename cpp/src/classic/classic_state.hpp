#pragma once

#include <array>
#include <cstdint>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "classic/classic_lesson.hpp"
#include "foveate/classic.hpp"
#include "foveate/memory.hpp"

namespace foveate {

/// The arguments of one call to ClassicRecognizer::damaged.
struct DamageStep {
  double fraction = 0;
  std::uint64_t seed = 0;
};

/// Immutable once shared, except for `memories_by_mode`, which is filled lazily under `mutex`.
struct ClassicRecognizer::State {
  State(const ClassicOptions& new_options, ClassicLessons new_lessons, std::vector<DamageStep> new_damage_steps)
      : options(new_options), lessons(std::move(new_lessons)), damage_steps(std::move(new_damage_steps)) {}

  AssociativeMemory get_memory(int sampling_mode) const;

  /// Throws std::invalid_argument if there are no lessons.
  const LogPolarOptions& get_map() const;

  // Both leave Recall::reconstruction empty.
  Recall recall_features(const LogPolarFeatures& query, int sampling_mode, bool settle) const;
  Recall recall_routed_image(const AttentionResult& attention, bool settle) const;

  ClassicOptions options;
  ClassicLessons lessons;
  std::vector<DamageStep> damage_steps;
  mutable std::mutex mutex;
  mutable std::array<std::optional<AssociativeMemory>, kSamplingModeCount> memories_by_mode;
};

}  // namespace foveate
