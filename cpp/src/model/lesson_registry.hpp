#pragma once

#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "model/lesson_snapshot.hpp"

namespace foveate {

inline constexpr std::size_t kMaxLessonCount = 1'000'000;

/// Sets an unset `limits.polarity` to Polarity::Either if `model` does not determine the polarity.
void apply_default_polarity(const LessonModel& model, Limits& limits);

/// The mutable set of a recognizer's lessons. Not thread-safe; its snapshots are.
class LessonRegistry {
 public:
  /// Adds `model` as a view of its label and returns the view index. The fields that are set in `limits` override the
  /// label's, for all of its views. If `replaced_view` is set, `model` takes the position of that view.
  int add_lesson(LessonModelPointer model, const Limits& limits, std::optional<int> replaced_view = std::nullopt);
  /// Replaces all lessons and label settings, keeping the order of `entries`. Their `label_id`, `view_index` and
  /// `moment_invariants` are recomputed, and each label takes the settings of its first entry.
  void set_entries(std::vector<LessonEntry> entries);
  /// Removes all views of `label`. Throws std::invalid_argument if `label` is unknown, as do the methods below.
  void remove_label(const std::string& label);

  const LabelSettings& get_label_settings(const std::string& label) const { return get_entry(label, 0).label_settings; }
  void set_label_settings(const std::string& label, const LabelSettings& label_settings);
  /// Replaces the list `member` of the settings of `label` with a copy to which `edit` has been applied.
  template <class T, class Editor>
  void edit_label_list(const std::string& label, std::shared_ptr<const std::vector<T>> LabelSettings::* member,
                       const Editor& edit) {
    LabelSettings edited = get_label_settings(label);
    std::vector<T> list = edited.*member ? *(edited.*member) : std::vector<T>{};
    edit(list);
    edited.*member = list.empty() ? nullptr : std::make_shared<const std::vector<T>>(std::move(list));
    set_label_settings(label, edited);
  }
  std::optional<int> find_view_by_checksum(const std::string& label, std::uint32_t checksum) const;

  bool contains_label(const std::string& label) const { return lesson_indices_by_label_.count(label) > 0; }
  /// Returns an index into get_entries() for each view of `label`.
  const std::vector<int>& get_lesson_indices(const std::string& label) const;
  const std::vector<LessonEntry>& get_entries() const { return entries_; }
  /// Throws std::invalid_argument if `label` is unknown or `view_index` is out of range.
  const LessonEntry& get_entry(const std::string& label, int view_index) const;

  /// Returns one view each of up to 3 other labels whose moment invariants and size equal those of `model`, the most
  /// recently added first.
  std::vector<LessonModelPointer> find_possible_duplicates(const LessonModel& model) const;

  /// Returns the cached snapshot, and rebuilds it first if the lessons have changed.
  std::shared_ptr<const LessonSnapshot> get_snapshot();

  RecognizerSettings settings;

 private:
  /// Removes the variation models of lessons that `label` no longer has. Their checks stay, and fail.
  void remove_stale_variations(const std::string& label);
  void append_entry(LessonModelPointer model, const LabelSettings& label_settings);

  std::vector<LessonEntry> entries_;
  std::unordered_map<std::string, std::vector<int>> lesson_indices_by_label_;  // indices into entries_, one per view
  std::shared_ptr<const LessonSnapshot> snapshot_;
  bool is_snapshot_current_ = false;
};

}  // namespace foveate
