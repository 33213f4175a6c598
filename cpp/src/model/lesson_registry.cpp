#include "model/lesson_registry.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <utility>

#include "model/inspection_settings.hpp"
#include "util/argument_checks.hpp"

namespace foveate {

void apply_default_polarity(const LessonModel& model, Limits& limits) {
  if (!model.is_polarity_known && !limits.polarity) limits.polarity = Polarity::Either;
}

int LessonRegistry::add_lesson(LessonModelPointer model, const Limits& limits, std::optional<int> replaced_view) {
  const std::string label = model->source.label;
  const LabelSettings previous = contains_label(label) ? get_label_settings(label) : LabelSettings{};
  LabelSettings merged = previous;
  merged.limits = merge_limits(limits, previous.limits);
  apply_default_polarity(*model, merged.limits);
  if (replaced_view) {
    LessonEntry& entry = entries_[get_lesson_indices(label).at(*replaced_view)];
    entry.moment_invariants = compute_moment_invariants(model->shape);
    entry.model = std::move(model);
    is_snapshot_current_ = false;
  } else {
    append_entry(std::move(model), merged);
  }
  if (LimitsOrder{}(merged.limits, previous.limits) || LimitsOrder{}(previous.limits, merged.limits))
    set_label_settings(label, merged);
  if (replaced_view) remove_stale_variations(label);
  return replaced_view.value_or(entries_.back().view_index);
}

void LessonRegistry::append_entry(LessonModelPointer model, const LabelSettings& label_settings) {
  require(entries_.size() < kMaxLessonCount, "the recognizer has reached the limit of ", kMaxLessonCount,
          " lessons; remove labels with forget, or use several recognizers");
  std::vector<int>& lesson_indices = lesson_indices_by_label_[model->source.label];
  const int view_index = static_cast<int>(lesson_indices.size());
  const MomentInvariants moment_invariants = compute_moment_invariants(model->shape);
  lesson_indices.push_back(static_cast<int>(entries_.size()));
  entries_.push_back({std::move(model), lesson_indices[0], view_index, label_settings, moment_invariants});
  is_snapshot_current_ = false;
}

void LessonRegistry::set_entries(std::vector<LessonEntry> entries) {
  LessonRegistry replacement;
  replacement.settings = settings;
  for (LessonEntry& entry : entries) {
    const std::string& label = entry.model->source.label;
    const LabelSettings& label_settings =
        replacement.contains_label(label) ? replacement.get_label_settings(label) : entry.label_settings;
    replacement.append_entry(std::move(entry.model), label_settings);
  }
  for (const auto& [label, lesson_indices] : replacement.lesson_indices_by_label_)
    replacement.remove_stale_variations(label);
  *this = std::move(replacement);
}

std::optional<int> LessonRegistry::find_view_by_checksum(const std::string& label, std::uint32_t checksum) const {
  for (const int lesson_index : get_lesson_indices(label)) {
    if (entries_[lesson_index].model->source.checksum == checksum) return entries_[lesson_index].view_index;
  }
  return std::nullopt;
}

void LessonRegistry::remove_stale_variations(const std::string& label) {
  const auto is_stale = [&](const VariationModel& variation) {
    return !find_view_by_checksum(label, variation.lesson_checksum);
  };
  const auto& variations = get_label_settings(label).variations;
  if (!variations || std::none_of(variations->begin(), variations->end(), is_stale)) return;
  edit_label_list(label, &LabelSettings::variations, [&](std::vector<VariationModel>& list) {
    list.erase(std::remove_if(list.begin(), list.end(), is_stale), list.end());
  });
}

void LessonRegistry::remove_label(const std::string& label) {
  const int removed_label_id = get_lesson_indices(label)[0];
  std::vector<LessonEntry> remaining;
  std::copy_if(entries_.begin(), entries_.end(), std::back_inserter(remaining),
               [&](const LessonEntry& entry) { return entry.label_id != removed_label_id; });
  set_entries(std::move(remaining));
}

void LessonRegistry::set_label_settings(const std::string& label, const LabelSettings& label_settings) {
  for (const int lesson_index : get_lesson_indices(label)) entries_[lesson_index].label_settings = label_settings;
  is_snapshot_current_ = false;
}

const std::vector<int>& LessonRegistry::get_lesson_indices(const std::string& label) const {
  const auto found = lesson_indices_by_label_.find(label);
  require(found != lesson_indices_by_label_.end(), "label '", label, "' has not been taught; check its spelling");
  return found->second;
}

const LessonEntry& LessonRegistry::get_entry(const std::string& label, int view_index) const {
  const std::vector<int>& lesson_indices = get_lesson_indices(label);
  require(view_index >= 0 && view_index < static_cast<int>(lesson_indices.size()), "label '", label, "' has no view ",
          view_index, "; view must be from 0 to ", lesson_indices.size() - 1);
  return entries_[lesson_indices[view_index]];
}

std::vector<LessonModelPointer> LessonRegistry::find_possible_duplicates(const LessonModel& model) const {
  constexpr std::size_t kMaxResultCount = 3;  // verifying each costs a fit, and the warning needs no more
  const MomentInvariants invariants = compute_moment_invariants(model.shape);
  const auto compute_mean_chroma = [](const ColorSamples& samples) {
    Point mean;
    for (const ColorSample& sample : samples)
      mean = mean + (1.0 / static_cast<double>(samples.size())) * Point{sample.chroma[0], sample.chroma[1]};
    return mean;
  };
  const Point chroma = compute_mean_chroma(model.color_samples);
  // The lessons of the same shape and size, by the distance of their color and then from the most recent.
  std::multimap<double, LessonModelPointer> models_by_distance;
  for (std::size_t i = entries_.size(); i-- > 0;) {
    const MomentInvariants& other = entries_[i].moment_invariants;
    if (invariants.compute_distance(other) > MomentInvariants::kSameShapeTolerance ||
        std::max(invariants.rms_radius / other.rms_radius, other.rms_radius / invariants.rms_radius) >
            kMaxDuplicateSizeRatio)
      continue;
    models_by_distance.emplace(length(compute_mean_chroma(entries_[i].model->color_samples) - chroma),
                               entries_[i].model);
  }
  std::vector<LessonModelPointer> duplicates;
  for (const auto& [distance, other] : models_by_distance) {
    const std::string& label = other->source.label;
    const auto has_label = [&label](const LessonModelPointer& duplicate) { return duplicate->source.label == label; };
    if (label != model.source.label && std::none_of(duplicates.begin(), duplicates.end(), has_label))
      duplicates.push_back(other);
    if (duplicates.size() == kMaxResultCount) break;
  }
  return duplicates;
}

std::shared_ptr<const LessonSnapshot> LessonRegistry::get_snapshot() {
  if (!is_snapshot_current_) {
    snapshot_ = std::make_shared<LessonSnapshot>(entries_, snapshot_.get());
    is_snapshot_current_ = true;
  }
  return snapshot_;
}

}  // namespace foveate
