#include "propose/top_hat_source.hpp"

#include <cmath>

#include "image/top_hat.hpp"

namespace foveate {

std::optional<ProposalBatch> TopHatSource::create_batch() {
  if (!keypoint_source_ && !start_scan()) return std::nullopt;
  return keypoint_source_->propose_batch();
}

bool TopHatSource::start_scan() {
  const SearchContext& context = inputs_.context;
  const SearchState& state = inputs_.state;
  const bool is_bright = stroke_intensity_ == StrokeIntensity::Bright;
  const Range& stroke_widths =
      is_bright ? context.requirements.bright_stroke_width_range : context.requirements.dark_stroke_width_range;
  if (stroke_widths.low > stroke_widths.high || state.remaining_query_count <= 0) return false;
  const int level = select_top_hat_level(context.pyramid, std::sqrt(stroke_widths.low * stroke_widths.high));
  const bool is_cluttered =
      state.query_count * inputs_.parameters.clutter_pixels_per_query >= context.pyramid.get_pixel_count(level);
  if (!state.has_occlusion && !is_cluttered) return false;
  pyramid_.emplace(compute_top_hat_pyramid(context.pyramid, level, is_bright ? 1.0F : -1.0F, inputs_.thread_pool));
  proposal_context_.emplace(SearchContext{context.snapshot, *pyramid_, context.requirements,
                                          context.refinement_parameters, context.score_parameters});
  keypoint_source_.emplace(inputs_, *proposal_context_, /*is_top_hat=*/true);
  return true;
}

}  // namespace foveate
