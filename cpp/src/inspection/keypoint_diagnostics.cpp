#include "inspection/keypoint_diagnostics.hpp"

#include <algorithm>
#include <array>
#include <complex>

#include "model/descriptor_training.hpp"
#include "propose/descriptor_proposals.hpp"

namespace foveate {
namespace {

constexpr std::size_t kMaxExplainedKeypointCount = 150;  // per detector and pyramid level
constexpr std::size_t kMaxRetrievedLessonCount = 8;      // per keypoint

/// Returns the nearest lessons of `descriptor`, each with the cosine similarity of its best training descriptor.
std::vector<RecallWeight> retrieve_nearest_lessons(const SearchContext& context, const LogPolarDescriptor& descriptor,
                                                   KeypointKind kind, DescriptorPolarity polarity) {
  std::array<DescriptorMatch, DescriptorDatabase::kMaxMatchCount> matches;
  const int match_count =
      context.snapshot.get_database(polarity).find_nearest(descriptor, get_index_partition(kind, polarity), matches);
  std::vector<RecallWeight> weights;
  for (int i = 0; i < match_count && weights.size() < kMaxRetrievedLessonCount; ++i) {
    const int lesson_index = matches[i].lesson_index;
    const auto is_same_lesson = [&](const DescriptorMatch& other) { return other.lesson_index == lesson_index; };
    if (std::any_of(matches.begin(), matches.begin() + i, is_same_lesson)) continue;
    const LessonEntry& entry = context.snapshot.get_entries()[lesson_index];
    weights.push_back({entry.model->source.label, entry.view_index, matches[i].cosine_similarity});
  }
  return weights;
}

/// Sets `result.spectrum` to the magnitudes of the harmonics, and `result.glance` to their inverse Fourier transform.
void render_descriptor(const LogPolarDescriptor& descriptor, ExplainedFixation& result) {
  using kernels::kAngularBinCount;
  using kernels::kHarmonicCount;
  using kernels::kSignalCount;
  result.spectrum = {kHarmonicCount, kSignalCount, 1, {}};
  result.glance = {kAngularBinCount, kSignalCount, 1, std::vector<float>(std::size_t{kAngularBinCount} * kSignalCount)};
  for (int signal = 0; signal < kSignalCount; ++signal) {
    for (int harmonic = 0; harmonic < kHarmonicCount; ++harmonic) {
      const int offset = signal * kLaneCount + 2 * harmonic;
      const std::complex<float> coefficient(descriptor[offset], descriptor[offset + 1]);
      result.spectrum.pixels.push_back(std::abs(coefficient));
      for (int bin = 0; bin < kAngularBinCount; ++bin) {
        const auto phase = static_cast<float>(2 * kPi * harmonic * bin / kAngularBinCount);
        result.glance.pixels[signal * kAngularBinCount + bin] += (coefficient * std::polar(1.0F, phase)).real();
      }
    }
  }
}

/// Returns the descriptor polarity that produced the best of `hypotheses`, or a searched one if there are none.
DescriptorPolarity choose_descriptor_polarity(const HypothesisGroup& hypotheses,
                                              const SearchRequirements& requirements) {
  if (hypotheses.empty())
    return requirements.needs_normal_polarity ? DescriptorPolarity::Normal : DescriptorPolarity::Invariant;
  const ContrastPolarity polarity = hypotheses[0].state.polarity;
  if (polarity == ContrastPolarity::Invariant) return DescriptorPolarity::Invariant;
  return polarity == ContrastPolarity::Normal ? DescriptorPolarity::Normal : DescriptorPolarity::Inverted;
}

ExplainedFixation explain_keypoint(const SearchContext& context, const ProposalParameters& parameters,
                                   const Keypoint& keypoint, const CameraTransform& to_source_image) {
  constexpr std::array kKindNames{"bright", "dark", "whole"};
  const Point position{keypoint.x, keypoint.y};
  const double local_scale = compute_nearest_similarity(to_source_image.linearize_at(position)).get_scale();
  ExplainedFixation result;
  result.place = to_source_image(position);
  result.radius = kDescriptorRadius * keypoint.scale * local_scale;
  result.contrast = keypoint.contrast;
  result.kind = kKindNames.at(static_cast<std::size_t>(keypoint.kind));
  const HypothesisGroup hypotheses = propose_at_keypoint(context, parameters, keypoint);
  if (!hypotheses.empty()) result.promise = hypotheses[0].gradient_similarity;
  const DescriptorPolarity polarity = choose_descriptor_polarity(hypotheses, context.requirements);
  const bool is_mirrored = !hypotheses.empty() && hypotheses[0].state.pose.mirrored;
  const LogPolarDescriptor descriptor = compute_descriptor(context.pyramid, keypoint, polarity, is_mirrored);
  result.recalled = retrieve_nearest_lessons(context, descriptor, keypoint.kind, polarity);
  render_descriptor(descriptor, result);
  return result;
}

}  // namespace

std::vector<ExplainedFixation> explain_keypoints(const SearchContext& context, const ProposalParameters& parameters,
                                                 const CameraTransform& to_source_image) {
  ThreadPool thread_pool;
  std::vector<ExplainedFixation> results;
  const auto append_strongest = [&](const std::vector<Keypoint>& keypoints) {
    for (std::size_t i = 0; i < std::min(keypoints.size(), kMaxExplainedKeypointCount); ++i)
      results.push_back(explain_keypoint(context, parameters, keypoints[i], to_source_image));
  };
  const Range& required_scales = context.requirements.keypoint_scale_range;
  for (int level = context.pyramid.get_level_count() - 1; level >= 0; --level) {
    const Range level_scales = get_keypoint_scale_range(level);
    if (level_scales.low > required_scales.high || level_scales.high < required_scales.low) continue;
    append_strongest(detect_edge_energy_keypoints(context.pyramid, level, thread_pool));
    append_strongest(detect_dog_keypoints(context.pyramid, level, thread_pool));
  }
  return results;
}

}  // namespace foveate
