#include "model/lesson_snapshot.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <map>
#include <thread>
#include <utility>

#include "util/deadline.hpp"

namespace foveate {
namespace {

// max_neighbor_count = kBaseNeighborCount + kNeighborCountFactor * sqrt(lesson count). The correct neighbor is nearly
// always among the first 2 with a few lessons, and among the first 6 with 1000.
constexpr float kBaseNeighborCount = 2.0F;
constexpr float kNeighborCountFactor = 0.12F;
constexpr float kNeighborSaturationLessonCount = 4000;  // max_neighbor_count is constant above this lesson count
constexpr std::chrono::microseconds kLockPollingInterval{200};
constexpr Range kEmptyLengthRange{HUGE_VAL, 0};

void extend_range(Range& range, const Range& other) {
  range = {std::min(range.low, other.low), std::max(range.high, other.high)};
}

Range multiply_ranges(const Range& a, const Range& b) { return {a.low * b.low, a.high * b.high}; }

}  // namespace

LessonSnapshot::LessonSnapshot(std::vector<LessonEntry> entries, const LessonSnapshot* previous)
    : entries_(std::move(entries)) {
  std::map<Limits, std::size_t, LimitsOrder> group_index_by_limits;
  for (const LessonEntry& entry : entries_) {
    first_indices_by_label_.try_emplace(entry.model->source.label, static_cast<int>(lookups_.size()));
    moment_invariants_.push_back(entry.moment_invariants);
    const Limits& limits = entry.label_settings.limits;
    const auto [iterator, is_new_group] = group_index_by_limits.try_emplace(limits, groups_.size());
    if (is_new_group)
      groups_.push_back({limits, kEmptyLengthRange, kEmptyLengthRange, kEmptyLengthRange, kEmptyLengthRange});
    lookups_.push_back({entry.model.get(), static_cast<int>(iterator->second)});
    LessonGroup& group = groups_[iterator->second];
    const ShapeModel& shape = entry.model->shape;
    extend_range(group.radius_range, {shape.radius, shape.radius});
    if (shape.is_thin_structure) {
      extend_range(
          shape.surface_map.is_foreground_bright ? group.bright_stroke_width_range : group.dark_stroke_width_range,
          {shape.stroke_width, shape.stroke_width});
    }
    extend_range(group.keypoint_scale_range, entry.model->keypoint_scale_range);
  }
  if (previous == nullptr) return;
  for (std::size_t i = 0; i < databases_.size(); ++i) {
    LazyDatabase& previous_database = previous->databases_[i];
    if (!previous_database.is_current) continue;
    databases_[i].database = previous_database.database;
    for (const LessonEntry& entry : previous->entries_) databases_[i].previous_models.push_back(entry.model);
  }
}

SearchRequirements LessonSnapshot::compute_search_requirements(const Limits& search_limits) const {
  SearchRequirements requirements;
  requirements.max_neighbor_count =
      kBaseNeighborCount +
      kNeighborCountFactor * std::sqrt(std::min(static_cast<float>(entries_.size()), kNeighborSaturationLessonCount));
  requirements.keypoint_scale_range = requirements.radius_range = requirements.bright_stroke_width_range =
      requirements.dark_stroke_width_range = kEmptyLengthRange;
  for (const LessonGroup& group : groups_) {
    const ResolvedLimits& limits = requirements.limits_by_group.emplace_back(merge_limits(search_limits, group.limits));
    requirements.needs_normal_polarity |= limits.polarity != Polarity::Ignore;
    requirements.needs_inverted_polarity |= limits.polarity == Polarity::Either;
    requirements.needs_invariant_polarity |= limits.polarity == Polarity::Ignore;
    requirements.needs_mirror |= limits.mirror;
    requirements.min_score = std::min(requirements.min_score, limits.min_score);
    extend_range(requirements.keypoint_scale_range, multiply_ranges(group.keypoint_scale_range, limits.scale));
    extend_range(requirements.radius_range, multiply_ranges(group.radius_range, limits.scale));
    extend_range(requirements.bright_stroke_width_range,
                 multiply_ranges(group.bright_stroke_width_range, limits.scale));
    extend_range(requirements.dark_stroke_width_range, multiply_ranges(group.dark_stroke_width_range, limits.scale));
    if (limits.polarity == Polarity::Same) continue;
    extend_range(requirements.bright_stroke_width_range, multiply_ranges(group.dark_stroke_width_range, limits.scale));
    extend_range(requirements.dark_stroke_width_range, multiply_ranges(group.bright_stroke_width_range, limits.scale));
  }
  return requirements;
}

std::vector<int> LessonSnapshot::find_similar_lessons(int lesson_index, float max_distance) const {
  std::vector<int> similar_indices;
  for (int other_index = 0; other_index < static_cast<int>(moment_invariants_.size()); ++other_index) {
    if (moment_invariants_[lesson_index].compute_distance(moment_invariants_[other_index]) <= max_distance &&
        entries_[other_index].label_id != entries_[lesson_index].label_id)
      similar_indices.push_back(other_index);
  }
  return similar_indices;
}

const DescriptorDatabase& LessonSnapshot::get_database(DescriptorPolarity polarity) const {
  if (base_ != nullptr) return base_->get_database(polarity);
  const bool is_invariant = polarity == DescriptorPolarity::Invariant;
  LazyDatabase& lazy = databases_[is_invariant ? 1 : 0];
  if (lazy.is_current) return *lazy.database;
  // Polling lets a search be canceled while another one builds.
  std::unique_lock lock(lazy.mutex, std::defer_lock);
  while (!lock.try_lock()) {
    check_cancellation();
    std::this_thread::sleep_for(kLockPollingInterval);
  }
  if (lazy.is_current) return *lazy.database;
  if (!lazy.builder) {
    std::vector<const TrainingDescriptors*> lessons;
    lessons.reserve(entries_.size());
    for (const LessonEntry& entry : entries_) {
      lessons.push_back(is_invariant ? &entry.model->get_polarity_invariant_data().descriptors
                                     : &entry.model->descriptors);
    }
    lazy.builder = std::make_unique<DescriptorDatabaseBuilder>(std::move(lessons), lazy.database.get());
  }
  lazy.database = std::make_shared<DescriptorDatabase>(lazy.builder->build_database());
  lazy.builder.reset();
  lazy.previous_models.clear();
  lazy.is_current = true;
  return *lazy.database;
}

void LessonSnapshot::set_database(DescriptorPolarity polarity,
                                  std::shared_ptr<const DescriptorDatabase> database) const {
  LazyDatabase& lazy = databases_[polarity == DescriptorPolarity::Invariant ? 1 : 0];
  lazy.database = std::move(database);
  lazy.is_current = true;
}

}  // namespace foveate
