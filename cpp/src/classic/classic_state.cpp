#include "classic/classic_state.hpp"

#include <algorithm>
#include <map>
#include <string_view>

#include "classic/memory_vectors.hpp"
#include "classic/phase_correlation.hpp"
#include "util/argument_checks.hpp"

namespace foveate {
namespace {

/// Added to ClassicOptions::ridge, so that the memory does not separate lessons by the rounding errors of their
/// single-precision spectra.
constexpr double kRoundingErrorRidge = 1e-7;

void append_matrix_row(Matrix& matrix, const std::vector<double>& row) {
  ++matrix.rows;
  matrix.columns = static_cast<int>(row.size());
  matrix.values.insert(matrix.values.end(), row.begin(), row.end());
}

/// Returns the index of the lesson with the largest weight within the label with the largest total weight. The totals
/// matter because similar views of one object divide its weight among them.
std::size_t select_recalled_lesson(const ClassicLessons& lessons, const std::vector<double>& weights) {
  std::map<std::string_view, double> total_by_label;
  for (std::size_t i = 0; i < lessons.size(); ++i) total_by_label[lessons[i]->source.label] += weights[i];
  const auto get_sort_key = [&](std::size_t i) {
    return std::pair(total_by_label[lessons[i]->source.label], weights[i]);
  };
  std::size_t best_index = 0;
  for (std::size_t i = 1; i < lessons.size(); ++i)
    best_index = get_sort_key(i) > get_sort_key(best_index) ? i : best_index;
  return best_index;
}

}  // namespace

AssociativeMemory ClassicRecognizer::State::get_memory(int sampling_mode) const {
  const std::scoped_lock lock(mutex);
  std::optional<AssociativeMemory>& cached = memories_by_mode[sampling_mode];
  if (cached) return *cached;
  Matrix stimuli;
  Matrix responses;
  for (const auto& lesson : lessons) {
    append_matrix_row(stimuli, encode_stimulus(lesson->features_by_mode[sampling_mode]));
    append_matrix_row(responses, encode_response(lesson->features_by_mode[sampling_mode], options.picture_phase));
  }
  AssociativeMemory memory(stimuli, responses, options.ridge + kRoundingErrorRidge);
  const Repeats repeats =
      compute_vector_multiplicities(lessons.front()->features_by_mode[sampling_mode], options.picture_phase);
  for (const DamageStep& step : damage_steps) memory = memory.damaged(step.fraction, step.seed, repeats);
  return cached.emplace(memory);
}

const LogPolarOptions& ClassicRecognizer::State::get_map() const {
  require(!lessons.empty(), "nothing has been taught; call teach before recall");
  return lessons.front()->features_by_mode[kPointSamplingMode].map;
}

Recall ClassicRecognizer::State::recall_features(const LogPolarFeatures& query, int sampling_mode, bool settle) const {
  // Classify by the vector S+ s.
  const AssociativeMemory memory = get_memory(sampling_mode);
  const std::vector<double> stimulus = encode_stimulus(query);
  Recall result;
  result.center = query.center;
  result.weights = settle ? memory.settled_weights(stimulus) : memory.weights(stimulus);
  result.residual = memory.compute_residual(stimulus);
  const std::size_t lesson_index = select_recalled_lesson(lessons, result.weights);
  const ClassicLesson& lesson = *lessons[lesson_index];
  result.label = lesson.source.label;
  for (std::size_t i = 0; i < lesson_index; ++i) result.view += lessons[i]->source.label == result.label ? 1 : 0;

  // Estimate rotation and scale from the difference between the query's phase and the recalled one (equation 7).
  const LogPolarFeatures& reference = lesson.features_by_mode[sampling_mode];
  const RecalledPhases phases = decode_response(settle ? memory.settle(stimulus) : memory.recall(stimulus), query.map);
  const TurnAndZoom pose =
      estimate_rotation_and_scale(query.laplacian_spectrum, phases.laplacian, query.map, options.vote);
  result.angle = pose.angle;
  result.scale = pose.scale * query.map.radius / reference.map.radius;
  result.size = result.scale * lesson.size;

  // Reconstruct the lesson's log-polar image from the query's magnitude and the recalled phase.
  const HalfSpectrum recalled = combine_magnitudes_and_phases(query.image_spectrum, phases.reconstruction);
  result.lesson = {static_cast<int>(lesson_index),
                   lesson.source.image.width,
                   lesson.source.image.height,
                   reference.center,
                   lesson.size,
                   reference.map,
                   denormalize_image(invert_fourier_transform(recalled), reference.normalization)};
  result.snr_db = options.picture_phase == 1
                      ? compute_snr_db(reference.image_spectrum, recalled)
                      : compute_snr_db(combine_magnitudes_and_phases(reference.image_spectrum,
                                                                     extract_phases(reference.laplacian_spectrum)),
                                       recalled);
  return result;
}

Recall ClassicRecognizer::State::recall_routed_image(const AttentionResult& attention, bool settle) const {
  // Use the sharpest blur level that both the query and the sharpest lesson support.
  int blur_level = kRoutedBlurLevelCount - 1;
  for (const auto& lesson : lessons) blur_level = std::min(blur_level, lesson->min_blur_level);
  blur_level = std::max(blur_level, compute_min_blur_level(attention));
  Recall result = recall_features(extract_routed_features(get_map(), attention, blur_level), blur_level, settle);
  result.size = attention.path.back().size;
  return result;
}

}  // namespace foveate
