#include "select/tie_break.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "candidates/selection_score.hpp"

#include "score/photometric_residual.hpp"
#include "select/fine_edge_comparison.hpp"

namespace foveate {
namespace {

/// Returns whether `margin` is positive, or nothing unless its magnitude exceeds `min_difference`.
std::optional<bool> decide_by_margin(float margin, float min_difference) {
  return std::abs(margin) > min_difference ? std::optional(margin > 0) : std::nullopt;
}

/// The pairwise tests of break_tie. `maximum` is the candidate with the highest selection score.
class TieBreaker {
 public:
  TieBreaker(const SearchContext& context, const SelectionParameters& parameters)
      : context_(context), parameters_(parameters) {}

  /// Returns whether `other` fits the edges about as well as `maximum`, disregarding a finer scoring level of
  /// `maximum`.
  bool is_tied(const Candidate& maximum, const Candidate& other) const {
    const float log_length_ratio =
        std::log((maximum.evaluation.evidence.matched_length + 1) / (other.evaluation.evidence.matched_length + 1));
    const float margin = parameters_.tied_selection_score_margin +
                         parameters_.weights.level_edge_length_weight * std::max(log_length_ratio, 0.0F);
    return compute_selection_score_difference(maximum, other) < margin &&
           other.evaluation.matched_edge_length >
               parameters_.min_tied_length_ratio * maximum.evaluation.matched_edge_length &&
           (!maximum.evaluation.mismatch_mask.is_empty() || other.evaluation.mismatch_mask.is_empty());
  }

  /// Returns the photometric residual of each of `candidates`; 0 for those that are not comparable with the first.
  std::vector<float> compute_residuals(const std::vector<const Candidate*>& candidates) const {
    const Candidate& maximum = *candidates[0];
    const auto max_compared_count = static_cast<std::size_t>(parameters_.max_compared_candidate_count);
    std::vector<std::size_t> compared_indices;
    for (std::size_t i = 0; i < candidates.size() && compared_indices.size() < max_compared_count; ++i) {
      if (are_intensities_comparable(maximum, *candidates[i])) compared_indices.push_back(i);
    }
    std::vector<float> residuals(candidates.size());
    if (compared_indices.size() < 2) return residuals;
    std::vector<PosedTemplate> posed_templates;
    int level = 0;
    for (const std::size_t i : compared_indices) {
      const Candidate& candidate = *candidates[i];
      const SimilarityRefiner refiner = context_.make_refiner(candidate.lesson_index);
      posed_templates.push_back({&get_model(candidate).get_intensity_template(), candidate.state.pose});
      level = std::max(level, refiner.select_level(candidate.state, parameters_.photometric_radius));
    }
    const std::vector<float> compared_residuals =
        compute_photometric_residuals(context_.pyramid, level, maximum.state.pose.translation,
                                      context_.compute_radius(maximum), posed_templates, context_.score_parameters);
    for (std::size_t k = 0; k < compared_indices.size(); ++k)
      residuals[compared_indices[k]] = compared_residuals[k] + parameters_.resampling_residual;
    return residuals;
  }

  // These return whether `other` is better than `best`. An empty result means that the measure does not decide.

  std::optional<bool> is_better_by_fine_edges(const Candidate& other, const Candidate& best) const {
    if (std::max(other.evaluation.mismatch_cost, best.evaluation.mismatch_cost) >= parameters_.max_fine_edge_cost)
      return std::nullopt;
    return decide_by_margin(compare_fine_edges(context_, parameters_, other, best),
                            parameters_.min_fine_edge_difference);
  }

  std::optional<bool> is_better_by_color(const Candidate& other, const Candidate& best) const {
    if (get_model(other).color_samples.empty() || get_model(best).color_samples.empty()) return std::nullopt;
    return decide_by_margin(best.evaluation.direct_color_distance - other.evaluation.direct_color_distance,
                            parameters_.min_color_difference);
  }

  std::optional<bool> is_better_by_residual(float other_residual, float best_residual) const {
    if (other_residual == 0 || best_residual == 0) return std::nullopt;
    return decide_by_margin(std::log(best_residual / other_residual), parameters_.min_log_residual_difference);
  }

  std::optional<bool> is_better_by_brightness(const Candidate& other, const Candidate& best) const {
    const auto has_byte_intensities = [this](const Candidate& candidate) {
      const LessonModel& model = get_model(candidate);
      return model.source.stored_image.type == PixelType::UInt8 && model.is_polarity_known &&
             candidate.state.polarity == ContrastPolarity::Normal;
    };
    if (!context_.has_byte_intensities || !has_byte_intensities(other) || !has_byte_intensities(best))
      return std::nullopt;
    return decide_by_margin(best.evaluation.brightness_difference - other.evaluation.brightness_difference,
                            parameters_.min_brightness_difference);
  }

  bool is_better_by_scale(const Candidate& other, const Candidate& best) const {
    // Lessons of different sizes are measured at different blurs, which alone changes their edge residuals slightly.
    const auto compute_adjusted_cost = [](const Candidate& candidate) {
      return candidate.evaluation.mismatch_cost - 0.5F * candidate.evaluation.evidence.mean_squared_offset;
    };
    return other.evaluation.evidence.log_scale <
               best.evaluation.evidence.log_scale - parameters_.min_log_scale_difference &&
           compute_adjusted_cost(other) < compute_adjusted_cost(best) + parameters_.tied_cost_margin;
  }

 private:
  const LessonModel& get_model(const Candidate& candidate) const { return context_.get_model(candidate.lesson_index); }

  float compute_selection_score_difference(const Candidate& maximum, const Candidate& other) const {
    return compute_selection_score(maximum, parameters_.weights) - compute_selection_score(other, parameters_.weights);
  }

  /// Returns whether both lessons predict the image's intensities, at nearly the same position, radius and scale.
  bool are_intensities_comparable(const Candidate& maximum, const Candidate& other) const {
    const double radius = context_.compute_radius(maximum);
    const double max_distance = parameters_.comparable_position_tolerance * radius;
    return get_model(maximum).predicts_intensities(maximum.state) &&
           get_model(other).predicts_intensities(other.state) &&
           compute_selection_score_difference(maximum, other) < parameters_.comparable_selection_score_margin &&
           std::abs(maximum.evaluation.evidence.log_scale - other.evaluation.evidence.log_scale) <
               parameters_.comparable_log_scale_tolerance &&
           length(maximum.state.pose.translation - other.state.pose.translation) < max_distance &&
           std::abs(context_.compute_radius(other) - radius) < max_distance;
  }

  const SearchContext& context_;
  const SelectionParameters& parameters_;
};

}  // namespace

std::size_t break_tie(const SearchContext& context, const SelectionParameters& parameters,
                      const std::vector<const Candidate*>& candidates) {
  const TieBreaker tie_breaker(context, parameters);
  const std::vector<float> residuals = tie_breaker.compute_residuals(candidates);
  std::size_t best_index = 0;
  for (std::size_t i = 1; i < candidates.size(); ++i) {
    const Candidate& other = *candidates[i];
    const Candidate& best = *candidates[best_index];
    const bool is_tied = tie_breaker.is_tied(*candidates[0], other);
    std::optional<bool> decision = is_tied ? tie_breaker.is_better_by_fine_edges(other, best) : std::nullopt;
    if (!decision && (is_tied || residuals[i] > 0)) decision = tie_breaker.is_better_by_color(other, best);
    if (!decision) decision = tie_breaker.is_better_by_residual(residuals[i], residuals[best_index]);
    if (!decision && is_tied) decision = tie_breaker.is_better_by_brightness(other, best);
    if (decision.value_or(is_tied && tie_breaker.is_better_by_scale(other, best))) best_index = i;
  }
  return best_index;
}

}  // namespace foveate
