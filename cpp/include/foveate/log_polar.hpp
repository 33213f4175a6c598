// The invariant representation of Wechsler and Zimmerman, "Invariant Object Recognition Using a Distributed
// Associative Memory", section 1. A log-polar image has one row per ring, the innermost first, and one column per
// angle, counter-clockwise from the positive x axis.
#pragma once

#include <optional>
#include <vector>

#include "foveate/geometry.hpp"
#include "foveate/image.hpp"

namespace foveate {

/// The paper's outermost radius, 1.08^63 pixels, which gives its innermost ring a radius of 1 pixel.
inline constexpr double kPublishedRadius = 127.55473818635774;

struct LogPolarOptions {
  int rings = 64;                    ///< number of rows, 4 to 4096
  int angles = 64;                   ///< number of columns, 4 to 4096
  double growth = 1.08;              ///< ratio of the radii of adjacent rings, 1.0001 to 2
  double radius = kPublishedRadius;  ///< of the outermost ring, in pixels
};

/// The paper's four vectors: suffix 1 is the Fourier transform of the log-polar image, and 2 that of its Laplacian.
/// Each stores the non-redundant half of the transform: `rings` rows of `angles / 2 + 1` columns. Phases are radians.
struct Spectra {
  Image magnitude1, phase1, magnitude2, phase2;
};

/// The method that estimates rotation and scale from the difference between two phase spectra.
enum class Vote {
  Plane,       ///< phase correlation: each frequency votes for every phase plane that passes through it
  Neighbours,  ///< as in the paper: each pair of adjacent frequencies votes for its phase slope
};

/// A rotation in degrees and a scale factor.
struct TurnAndZoom {
  double angle = 0;
  double scale = 1;
};

/// The complex-log mapping (equation 1), which converts rotation and scaling into translations.
class LogPolarMap {
 public:
  explicit LogPolarMap(const LogPolarOptions& options = {});

  const LogPolarOptions& options() const { return options_; }
  /// Returns the radius of each ring, in pixels.
  std::vector<double> radii() const;

  /// Samples `image` around `center` (by default the image center) with a Bessel filter whose width follows the sample
  /// spacing. Samples outside `image` take the median of its border.
  Image forward(const ImageView& image, std::optional<Point> center = {}) const;
  /// Maps `samples` back to a Cartesian image of `width` x `height` pixels. Pixels inside the first ring or outside
  /// the last take that ring's mean.
  Image inverse(const ImageView& samples, int width, int height, std::optional<Point> center = {}) const;

  /// Approximates equation 3, with a sigma of 2 samples, by a difference of Gaussians.
  Image laplacian(const ImageView& samples) const;
  Spectra spectra(const ImageView& samples) const;
  /// Returns the rotation and scale that map the object in the log-polar image `taught` to the one in `seen`,
  /// estimated from their `Spectra::phase2`.
  TurnAndZoom pose(const ImageView& seen, const ImageView& taught, Vote vote = Vote::Plane) const;

 private:
  LogPolarOptions options_;
};

}  // namespace foveate
