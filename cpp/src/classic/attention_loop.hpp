// The feedback loop of Meierfrankenfeld and Kopecz, section 4, which refines an object's size and center jointly.
#pragma once

#include <optional>
#include <vector>

#include "classic/background_flattening.hpp"
#include "foveate/attention.hpp"

namespace foveate {

/// The Gaze::size of an object in AttentionResult::routed, in pixels: about that of Wechsler and Zimmerman's objects.
inline constexpr double kRoutedObjectSize = 20;

/// Objects are located in the finest octave with no side above this, in pixels.
inline constexpr int kMaxAttentionSide = 1024;

struct AttentionResult {
  std::vector<Gaze> path;  ///< every iterate; the last is the result
  FloatImage routed;
  float background = 0;  ///< the intensity to which `routed` fades at its border
  IntensityNormalization normalization;
};

Attention to_attention(const AttentionResult& result);

/// Refines `initial_gaze` until it converges, and routes `image` with the result.
AttentionResult iterate_gaze(FlattenedImage& image, const Gaze& initial_gaze);

/// Flattens the background, and iterates from `start`, by default the position of the highest contour density. Throws
/// std::invalid_argument if `input` is uniform.
AttentionResult run_attention_loop(const GrayscaleInput& input, const std::optional<Point>& start);

}  // namespace foveate
