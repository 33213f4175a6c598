#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <mutex>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "model/lesson_model.hpp"
#include "model/resolved_limits.hpp"
#include "model/search_requirements.hpp"
#include "model/settings.hpp"
#include "shape/moment_invariants.hpp"

namespace foveate {

struct LessonEntry {
  LessonModelPointer model;
  int label_id = 0;  ///< equal for all views of one label
  int view_index = 0;
  LabelSettings label_settings;
  MomentInvariants moment_invariants;
};

/// An immutable set of lessons with their descriptor databases. Concurrent searches may share it.
class LessonSnapshot {
 public:
  /// The databases that `previous` (which may be null) has built are extended instead of rebuilt where possible.
  LessonSnapshot(std::vector<LessonEntry> entries, const LessonSnapshot* previous);
  /// The lessons of `base` with other settings. It uses the databases of `base`, which must outlive it.
  LessonSnapshot(const LessonSnapshot& base, std::vector<LessonEntry> entries)
      : LessonSnapshot(std::move(entries), nullptr) {
    base_ = &base;
  }

  const std::vector<LessonEntry>& get_entries() const { return entries_; }
  bool contains_label(const std::string& label) const { return first_indices_by_label_.count(label) > 0; }
  /// Returns the lesson index of view 0 of `label`, which must exist.
  int get_first_lesson_index(const std::string& label) const { return first_indices_by_label_.at(label); }
  const LessonModel& get_model(int lesson_index) const { return *lookups_[lesson_index].model; }
  int get_group_index(int lesson_index) const { return lookups_[lesson_index].group_index; }
  ResolvedLimits resolve_limits(int lesson_index, const Limits& search_limits) const {
    return ResolvedLimits(merge_limits(search_limits, entries_[lesson_index].label_settings.limits));
  }
  SearchRequirements compute_search_requirements(const Limits& search_limits) const;
  /// Returns the indices of the lessons of other labels, of any size, whose moment invariants are within
  /// `max_distance` of those of lesson `lesson_index`.
  std::vector<int> find_similar_lessons(int lesson_index, float max_distance) const;

  /// Builds the database on the first call, or continues a canceled build. Normal and Inverted share one database.
  const DescriptorDatabase& get_database(DescriptorPolarity polarity) const;
  /// Installs a prebuilt `database` of exactly these lessons. Not thread-safe: call it before sharing the snapshot.
  void set_database(DescriptorPolarity polarity, std::shared_ptr<const DescriptorDatabase> database) const;

 private:
  /// The aggregate of the lessons with equal limits, so that a search iterates over groups instead of lessons. Lengths
  /// are in lesson pixels.
  struct LessonGroup {
    Limits limits;
    Range keypoint_scale_range;
    Range radius_range;
    Range bright_stroke_width_range;
    Range dark_stroke_width_range;
  };
  /// The per-lesson data that every keypoint query reads, kept compact for cache locality.
  struct LessonLookup {
    const LessonModel* model;
    int group_index;
  };
  struct LazyDatabase {
    std::mutex mutex;
    std::atomic<bool> is_current{false};
    std::shared_ptr<const DescriptorDatabase> database;  // the previous snapshot's, until is_current
    std::unique_ptr<DescriptorDatabaseBuilder> builder;  // not null during a build, also a canceled one
    std::vector<LessonModelPointer> previous_models;     // keeps the descriptors of that database alive
  };

  const LessonSnapshot* base_ = nullptr;
  std::vector<LessonEntry> entries_;
  std::unordered_map<std::string_view, int> first_indices_by_label_;
  std::vector<MomentInvariants> moment_invariants_;  // a contiguous copy, for the scan in find_similar_lessons
  std::vector<LessonGroup> groups_;
  std::vector<LessonLookup> lookups_;
  mutable std::array<LazyDatabase, 2> databases_;
};

}  // namespace foveate
