#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "foveate/geometry.hpp"
#include "foveate/image.hpp"
#include "foveate/plane.hpp"

namespace foveate {

/// The contrast reversals that a match may have. Model files store the numeric values, so the order is fixed.
enum class Polarity : std::uint8_t {
  Same,    ///< every edge has the same polarity as in the lesson
  Either,  ///< the contrast of the whole object may be inverted
  Ignore,  ///< each edge may have either polarity
};

/// The transform model of a match's final refinement.
enum class Fit : std::uint8_t {
  Similarity,  ///< translation, rotation and scale
  Affine,      ///< also anisotropic scale and shear: for a tilted object that is small in the image
  Homography,  ///< also perspective
};

/// The source of a search's pose hypotheses.
enum class SearchStrategy : std::uint8_t {
  Auto,        ///< Exhaustive where that is affordable, and otherwise Fast
  Fast,        ///< descriptor proposals only
  Exhaustive,  ///< every pose of every lesson within the limits
};

inline constexpr Range kDefaultScale{0.4, 2.5};
inline constexpr double kDefaultMinScore = 0.6;

/// The constraints on a match. A limit set in FindOptions overrides the label's, which overrides the default.
struct Limits {
  std::optional<Range> scale;        ///< relative to the lesson, within 0.1 to 10; default kDefaultScale
  std::optional<Range> angle;        ///< in degrees; may cross 180: {170, 190}; default the full circle
  std::optional<double> min_score;   ///< 0 to 1; default kDefaultMinScore
  std::optional<Polarity> polarity;  ///< default Same, or Either for a lesson without intensities
  std::optional<bool> mirror;        ///< also find mirror images, such as flipped parts; default false
  std::optional<double> angle_period = std::nullopt;     ///< `angle` repeats with this period, which must divide 360
  std::optional<double> min_coverage = std::nullopt;     ///< of Match::coverage, 0 to 1; default 0
  std::optional<double> max_clutter = std::nullopt;      ///< of Match::clutter, 0 to 1; default 1
  std::optional<double> min_correlation = std::nullopt;  ///< of Match::correlation, -1 to 1; default -1
};

struct TeachOptions {
  std::optional<ImageView> mask;  ///< same size as the image; nonzero marks the valid pixels
  std::optional<Box> roi;
  std::optional<Point> origin;  ///< the point that Match::x and y report; default: its area centroid
  std::optional<Plane> plane;   ///< calibration of the image's camera; the rectified view is taught instead
  Limits limits;                ///< each limit that is set applies to all views of the label
  std::optional<double> reference_angle = std::nullopt;  ///< the Match::angle that the object has in the image
  /// The order of rotational symmetry, 0 for a disk; default detected. What differs between those rotations is not
  /// learned.
  std::optional<int> symmetry = std::nullopt;
  std::optional<Box> orientation_roi = std::nullopt;  ///< the region that decides between nearly symmetric rotations
  double height = 0;                                  ///< of the object's top face above the plane, in world units
  /// Identifies the view among those of its label, for example by its file name. If the label already has a view of
  /// this name, or else one with the same pixels, that view is replaced. With an empty name, a view is always added.
  std::string view_name = {};
};

struct FindOptions {
  Limits limits;
  std::optional<std::vector<std::string>> labels;  ///< report only these; other labels can still suppress them
  std::optional<Box> roi;
  std::optional<std::size_t> max_matches;
  std::optional<Plane> plane;  ///< search in its rectified view; defaults to Recognizer::plane()
  Fit fit = Fit::Similarity;
  std::optional<int> threads;     ///< overrides the recognizer's thread count for this search
  std::optional<double> timeout;  ///< in seconds; the search throws TimeoutError when it expires
  /// Called about 20 times per second on the calling thread. An exception that it throws cancels the search and
  /// propagates to the caller.
  std::function<void()> heartbeat;
  SearchStrategy search = SearchStrategy::Auto;
  std::optional<ImageView> mask = std::nullopt;  ///< same size as the image; nonzero marks the valid pixels
};

class TimeoutError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace foveate
