// The Recognizer methods that store a label's checks and variation, and apply them to a match.
#include <algorithm>
#include <map>
#include <utility>

#include "api/recognizer_state.hpp"
#include "inspection/check_evaluation.hpp"
#include "inspection/defect_detection.hpp"
#include "inspection/variation_training.hpp"
#include "model/check_validation.hpp"
#include "util/argument_checks.hpp"

namespace foveate {
namespace {

/// The lesson of a match, with the settings of its label.
struct InspectedLesson {
  LessonModelPointer model;
  LabelSettings settings;

  /// Returns null if no variation was taught for the lesson.
  const VariationModel* find_variation() const {
    if (!settings.variations) return nullptr;
    const auto found =
        std::find_if(settings.variations->begin(), settings.variations->end(),
                     [this](const auto& variation) { return variation.lesson_checksum == model->source.checksum; });
    return found == settings.variations->end() ? nullptr : &*found;
  }
};

template <class State>
InspectedLesson get_inspected_lesson(State& state, const Match& match) {
  return {state.get_model(match),
          state.call_locked([&](const LessonRegistry& registry) { return registry.get_label_settings(match.label); })};
}

/// Returns the check called `name` that applies to `lesson`: its own, or else a DefectCheck without a region.
const Check* find_applicable_check(const std::vector<LessonCheck>& checks, const std::string& name,
                                   const LessonSource& lesson) {
  const Check* applicable = nullptr;
  for (const LessonCheck& stored : checks) {
    if (stored.name != name) continue;
    if (stored.lesson_checksum == lesson.checksum) return &stored.check;
    if (const auto* check = std::get_if<DefectCheck>(&stored.check); check != nullptr && !check->region)
      applicable = &stored.check;
  }
  return applicable;
}

}  // namespace

DefectReport Recognizer::find_defects(const ImageView& image, const Match& match, const CompareOptions& options) const {
  const InspectedLesson lesson = get_inspected_lesson(*state_, match);
  return detect_defects(lesson.model, lesson.find_variation(), state_->apply_channel_order(image), match, options);
}

Comparison Recognizer::compare(const ImageView& image, const Match& match, const CompareOptions& options) const {
  return find_defects(image, match, options).render_comparison();
}

int Recognizer::teach_variation(const std::string& label, const ImageSource& images, const VariationOptions& options) {
  Recognizer snapshot(*this);
  snapshot.state_->get_model(label, 0);
  FindOptions search = options.search;
  search.labels = {label};
  search.max_matches = search.max_matches.value_or(1);
  std::map<std::uint32_t, VariationModel> learned;  // by lesson checksum
  int image_count = 0, sample_count = 0;
  for (; const std::optional<ImageView> image = images(); ++image_count) {
    const std::vector<Match> matches = snapshot.find(*image, search);
    require(!matches.empty(), "images[", image_count, "] has no match of '", label,
            "'; remove it, or pass wider limits such as a lower min_score");
    for (const Match& match : matches) {
      const VariationModel sample = measure_variation(
          {snapshot.state_->get_model(match), state_->apply_channel_order(*image), match, options.region});
      if (const auto [entry, is_first] = learned.try_emplace(sample.lesson_checksum, sample); !is_first)
        entry->second = merge_variations(entry->second, sample);
      ++sample_count;
    }
  }
  require(image_count > 0, "images is empty; pass images of good parts");
  state_->call_locked([&](LessonRegistry& registry) {
    registry.edit_label_list(label, &LabelSettings::variations, [&](std::vector<VariationModel>& variations) {
      for (const VariationModel& previous : variations) {
        if (const auto [entry, is_only] = learned.try_emplace(previous.lesson_checksum, previous); !is_only)
          entry->second = merge_variations(entry->second, previous);
      }
      variations.clear();
      for (auto& [checksum, variation] : learned) variations.push_back(std::move(variation));
    });
  });
  return sample_count;
}

int Recognizer::teach_variation(const std::string& label, const std::vector<ImageView>& images,
                                const VariationOptions& options) {
  auto next = images.begin();
  return teach_variation(label, [&] { return next == images.end() ? std::nullopt : std::optional{*next++}; }, options);
}

void Recognizer::forget_variation(const std::string& label) {
  state_->call_locked([&](LessonRegistry& registry) {
    registry.edit_label_list(label, &LabelSettings::variations, [](auto& variations) { variations.clear(); });
  });
}

void Recognizer::add_check(const std::string& label, const std::string& name, const Check& check, int view) {
  require(!name.empty(), "name is empty; pass a name for the check");
  const LessonModelPointer model = state_->get_model(label, view);
  validate_check_on_lesson(check, model);
  const LessonCheck added{name, model->source.checksum, check};
  state_->call_locked([&](LessonRegistry& registry) {
    const auto is_replaced = [&](const LessonCheck& stored) {
      return stored.name == name && (stored.lesson_checksum == added.lesson_checksum ||
                                     !registry.find_view_by_checksum(label, stored.lesson_checksum));
    };
    registry.edit_label_list(label, &LabelSettings::checks, [&](std::vector<LessonCheck>& checks) {
      const auto replaced = std::find_if(checks.begin(), checks.end(), is_replaced);
      if (replaced == checks.end()) return checks.push_back(added);
      *replaced = added;
      checks.erase(std::remove_if(replaced + 1, checks.end(), is_replaced), checks.end());
    });
  });
}

void Recognizer::remove_check(const std::string& label, const std::string& name) {
  state_->call_locked([&](LessonRegistry& registry) {
    registry.edit_label_list(label, &LabelSettings::checks, [&](std::vector<LessonCheck>& checks) {
      const auto end =
          std::remove_if(checks.begin(), checks.end(), [&](const auto& stored) { return stored.name == name; });
      require(end != checks.end(), "label '", label, "' has no check '", name, "'; check its spelling");
      checks.erase(end, checks.end());
    });
  });
}

std::vector<CheckInfo> Recognizer::list_checks(const std::string& label) const {
  return state_->call_locked([&](const LessonRegistry& registry) {
    std::vector<CheckInfo> infos;
    if (const auto& checks = registry.get_label_settings(label).checks) {
      for (const auto& [name, checksum, check] : *checks)
        infos.push_back({name, registry.find_view_by_checksum(label, checksum), check});
    }
    return infos;
  });
}

InspectionResult Recognizer::inspect_match(const ImageView& image, const Match& match,
                                           const std::optional<Plane>& plane) const {
  const InspectedLesson lesson = get_inspected_lesson(*state_, match);
  require(lesson.settings.checks != nullptr, "label '", match.label, "' has no checks; call add_check first");
  CheckEvaluator evaluator(lesson.model, lesson.find_variation(), state_->apply_channel_order(image), match,
                           plane ? plane : this->plane());
  InspectionResult result{true, {}};
  for (const LessonCheck& stored : *lesson.settings.checks) {
    const auto has_name = [&stored](const CheckResult& other) { return other.name == stored.name; };
    if (std::any_of(result.checks.begin(), result.checks.end(), has_name)) continue;
    const Check* check = find_applicable_check(*lesson.settings.checks, stored.name, lesson.model->source);
    CheckResult& added = result.checks.emplace_back(
        check != nullptr ? evaluator.evaluate_check(*check)
                         : CheckResult{{}, std::nan(""), get_check_limits(stored.check), false, {}});
    added.name = stored.name;
    result.passed &= added.passed;
  }
  return result;
}

CheckResult Recognizer::evaluate_check(const ImageView& image, const Match& match, const Check& check,
                                       const std::optional<Plane>& plane) const {
  validate_check(check);
  const InspectedLesson lesson = get_inspected_lesson(*state_, match);
  return CheckEvaluator(lesson.model, lesson.find_variation(), state_->apply_channel_order(image), match,
                        plane ? plane : this->plane())
      .evaluate_check(check);
}

}  // namespace foveate
