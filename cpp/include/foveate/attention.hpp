// Meierfrankenfeld and Kopecz, "Size Invariance By Dynamic Scaling in Neural Vision Systems". Throughout, a `size` is
// a radius in pixels, and `center` defaults to the center of the image.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "foveate/geometry.hpp"
#include "foveate/image.hpp"

namespace foveate {

/// Rectified Laplacian-of-Gaussian filters, one per octave (equation 1).
class FilterBank {
 public:
  /// `octaves` must be 1 to 16.
  explicit FilterBank(int octaves = 4);

  int octaves() const { return octaves_; }
  /// Returns the sigma of each band's Laplacian, in pixels of the input image.
  std::vector<double> sigmas() const;

  /// Returns the response of each band. Pixel j of band i lies at pixel j * 2^i of `image`. Bands with a side of
  /// fewer than 4 pixels are omitted.
  std::vector<Image> bands(const ImageView& image) const;
  /// Returns the sum of the bands, each upsampled to the resolution of `image` before it is rectified.
  Image summed(const ImageView& image) const;

 private:
  int octaves_;
};

inline constexpr int kFieldNodes = 64;

/// Returns the size that each node of a neural field represents in an image of `width` x `height` pixels. The sizes
/// are spaced logarithmically from 3 pixels to half the longer side.
std::vector<double> field_sizes(int width, int height, int nodes = kFieldNodes);

struct ScaleEvidence {
  std::vector<double> sizes;
  std::vector<double> evidence;  ///< f_s for each of `sizes`, in the intensity units of the input image
};

/// Equation 2: integrates the summed response of `bank` over rings around `center`, each with an inhibitory ring on
/// either side.
ScaleEvidence scale_evidence(const ImageView& image, std::optional<Point> center = {},
                             const FilterBank& bank = FilterBank());

/// The defaults suit an input whose highest peak is about 1 and a few nodes wide. The unit of time is the field's
/// time constant.
struct FieldOptions {
  double threshold = 0.2;         ///< h
  double excitation = 0.35;       ///< peak of the Gaussian excitation kernel: the weight from a node to itself
  double excitation_width = 2.5;  ///< sigma of that kernel, in nodes
  double inhibition = 0.22;       ///< inhibitory weight between any two nodes
  double steepness = 10;          ///< slope parameter of the sigmoid T
  double fatigue = 2;             ///< gain of the slow inhibition; at 0, the field never leaves its first peak
  double fatigue_time = 30;       ///< time constant with which the slow inhibition of an active node rises
  double recovery_time = 300;     ///< time constant of its decay; long, so that weak peaks are visited too
  double noise = 0;               ///< standard deviation that white noise causes in an uncoupled node's potential
  std::uint64_t seed = 0;         ///< of the noise
};

/// An interval in which the field has a single cluster of activity, on one peak of its input.
struct Visit {
  double node = 0;               ///< position of the peak, as a fractional node index
  double time = 0;               ///< when the visit was detected
  std::vector<double> activity;  ///< of each node at `time`
};

/// Amari's neural field (equation 3), with the slow inhibition of section 4. Every call starts from the resting state.
class NeuralField {
 public:
  explicit NeuralField(const FieldOptions& options = {});

  const FieldOptions& options() const { return options_; }

  /// Returns the activity T(u) of each node after each of `duration` units of time.
  std::vector<std::vector<double>> run(const std::vector<double>& input, int duration) const;
  /// Returns the first visit to each peak of `input`, in chronological order. Peaks that are too weak or too narrow
  /// to sustain a cluster are not visited. The simulation stops after `max_count` visits.
  std::vector<Visit> visits(const std::vector<double>& input, std::size_t max_count = SIZE_MAX) const;

 private:
  FieldOptions options_;
};

struct ProminentScale {
  double size = 0;
  double strength = 0;           ///< evidence at `size`, as a fraction of the maximum evidence
  std::vector<double> activity;  ///< of the field during its visit to `size`
};

struct ScaleOptions {
  FilterBank bank = FilterBank();
  NeuralField field = NeuralField();
  double precedence = 0.25;  ///< global precedence, -4 to 4: the evidence is multiplied by size^precedence
};

/// Returns the sizes at which the evidence around `center` peaks, in the order in which the field visits them.
std::vector<ProminentScale> prominent_scales(const ImageView& image, std::optional<Point> center = {},
                                             const ScaleOptions& options = {});

/// Routing maps `size` to this fraction of the output's `side` (s0), which leaves a margin around the contour.
inline constexpr double kRoutedShare = 0.375;

/// Dynamic routing (equation 4) into a square of `side` pixels. Pixels outside `image` take the median of its border.
Image rescale(const ImageView& image, double size, std::optional<Point> center = {}, int side = 64);
/// Returns the mean of the routed images for all `field_sizes`, weighted by `activity` (equation 5).
Image rescale(const ImageView& image, const std::vector<double>& activity, std::optional<Point> center = {},
              int side = 64);

struct Gaze {
  Point center;
  double size = 0;
};

struct Attention {
  Gaze gaze;               ///< the object's center of mass, and the root-mean-square radius of its contours
  std::vector<Gaze> path;  ///< every iterate, from the field's initial estimate to `gaze`
  Image routed;            ///< the object at a normalized size, with its surroundings faded to the background
};

/// The feedback loop that the paper's conclusion proposes: route, estimate size and center from the routed image, and
/// repeat until both converge. It starts at `start`, by default the maximum of the filter bank's smoothed response,
/// and needs a plain background around the object. Nonuniform illumination is subtracted first.
Attention attend(const ImageView& image, std::optional<Point> start = {});

/// Visits each object on a plain background once, the largest first, and runs the loop of `attend` with the others
/// suppressed. Objects that touch, and everything that an object encloses, count as one.
std::vector<Attention> attend_objects(const ImageView& image);

}  // namespace foveate
