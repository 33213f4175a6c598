// The template's scale space, and the points of each layer that the sweep and the alignment compare.
#pragma once

#include <array>
#include <vector>

#include "locate/least_squares.hpp"
#include "locate/search_images.hpp"
#include "model/resolved_limits.hpp"

namespace foveate::locate {

/// Two nearby points of different intensity, in template pixels from the center.
struct PointPair {
  Point first, second;
};

struct AlignmentSample {
  float x, y;  ///< in template pixels from the center
  /// 1, the intensity, and its derivatives by x, y, log scale and angle. That by a fixed parameter is 0.
  std::array<float, 6> basis;
};

struct TemplateLayer {
  int spacing = 1;  ///< of its pixels, in template pixels
  FloatImage intensity;
  FloatImage valid_mask;  ///< 0 where the blur mixes in much of what is transparent or outside the template
  double contrast = 0;    ///< the standard deviation of the valid pixels
  std::vector<AlignmentSample> samples;
  Matrix<6> normal_matrix{};  ///< of `samples`
};

/// Layer 0 is the template itself, and the blur of the others grows by half an octave each. They end where too little
/// size or contrast remains.
std::vector<TemplateLayer> build_layers(const SearchImages& images, const ResolvedLimits& limits);

/// Returns the index of the layer whose blur is nearest to that of pyramid `level` for an instance of this `scale`. It
/// may exceed the last index.
int compute_layer_index(int level, double scale);

/// Returns strong pairs that are spread over the layer and over both directions, the most selective first. Their number
/// is a multiple of kernels::kDifferenceGroupSize.
std::vector<PointPair> select_point_pairs(const TemplateLayer& layer, Point center);

}  // namespace foveate::locate
