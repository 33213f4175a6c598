// Sub-pixel edges in the intensity profile along a segment.
#pragma once

#include <optional>
#include <vector>

#include "image/point_sampling.hpp"

namespace foveate {

/// The number of parallel lines whose mean does not alias: a single line along a diagonal errs by up to 0.2 pixels.
inline constexpr int kProfileLineCount = 3;

struct ProfileEdge {
  double offset = 0;    ///< from the start of the segment, in pixels
  double contrast = 0;  ///< the height of the step, over all channels, in the values of the image
};

struct LocatedEdge {
  Point position;
  double blur_variance = 0;  ///< of the edge's transition within the centroid's window, in squared pixels
};

/// Finds the edges that cross segments of one image. It keeps the last profile and its buffers, so it is not
/// thread-safe.
class EdgeProfiler {
 public:
  /// `blur` is the Gaussian sigma that the image's edges are expected to have, in pixels.
  EdgeProfiler(const ImageView& image, double blur);

  /// Samples the profile from `start` to `end`, averaged over `line_count` parallel lines 1 pixel apart. Returns its
  /// gradient maxima in order, to the nearest pixel. There are none if the profile contains NaN.
  const std::vector<ProfileEdge>& detect_edges(Point start, Point end, int line_count = 1);

  /// Returns the centroid of the gradient around `edge`, which the last detect_edges returned. Unlike the gradient's
  /// maximum, it does not depend on the position of the edge within its pixel.
  LocatedEdge locate_edge(const ProfileEdge& edge) const;

  /// Locates the edge that is nearest to the midpoint of the segment, among those with at least `min_contrast` and half
  /// the contrast of the strongest. The profile has kProfileLineCount lines.
  std::optional<LocatedEdge> locate_central_edge(Point start, Point end, double min_contrast);

  /// Returns the variance of the Gaussian blur that has `windowed_variance` within the window of locate_edge.
  double estimate_blur_variance(double windowed_variance) const;

  /// Returns the factor from the smoothed gradient of a step edge to its contrast, for the `blur` of the constructor.
  double get_contrast_per_gradient() const { return contrast_per_gradient_; }
  double get_smoothing_sigma() const { return smoothing_sigma_; }

 private:
  void sample_profile(int line_count);
  double compute_window_weight(double distance) const;
  /// Returns the smoothed derivative of one channel at sample `index`.
  double compute_gradient(int channel, int index) const;

  ImageView image_;
  double smoothing_sigma_;
  double contrast_per_gradient_;
  double window_radius_;            // of the flat top of the centroid's window, which falls to 0 at twice this
  std::vector<double> derivative_;  // the weights of the derivative of a Gaussian at the offsets 1, 2, ...
  int margin_;                      // the number of samples before the start and after the end

  Point start_, direction_;
  int sample_count_ = 0;
  std::vector<Point> points_;
  std::vector<double> profile_, energies_;
  std::vector<ProfileEdge> edges_;
};

}  // namespace foveate
