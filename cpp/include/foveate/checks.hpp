// Measurements on a located object, with limits. Geometry is in pixels of the lesson image. Values and limits are in
// pixels of the searched image, or in world units with a Plane.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "foveate/drawing.hpp"
#include "foveate/inspection.hpp"

namespace foveate {

/// The inclusive bounds of a passing value. A bound that is not set admits any number.
struct ValueLimits {
  std::optional<double> low = std::nullopt;
  std::optional<double> high = std::nullopt;
};

/// The minimum contrast of a measured edge, as a fraction of that of the object's typical edge in the same image.
inline constexpr double kDefaultGaugeMinContrast = 0.25;

/// Measures the distance between the outermost two edges along a segment.
struct CaliperGauge {
  Point start;
  Point end;
  ValueLimits limits = {};
  double width = 5;  ///< of the band around the segment that is averaged
  double min_contrast = kDefaultGaugeMinContrast;
};

/// Fits a circle to the edge near the given one, and measures its diameter.
struct CircleGauge {
  Point center;
  double diameter = 0;
  ValueLimits limits = {};
  /// The maximum distance of the edge from the given circle. Defaults to 3% of the object's radius, and at least 6.
  std::optional<double> search_range = std::nullopt;
  double min_contrast = kDefaultGaugeMinContrast;
  Range arc = {0, 360};  ///< the measured part, in degrees counter-clockwise from the x axis
};

/// Fits a line to the edge near a segment, and measures its straightness: the width of the band around that line that
/// contains the whole edge.
struct LineGauge {
  Point start;
  Point end;
  ValueLimits limits = {};
  std::optional<double> search_range = std::nullopt;  ///< as in CircleGauge
  double min_contrast = kDefaultGaugeMinContrast;
};

/// Measures the angle between two fitted lines, each directed from `start` to `end`, in degrees from 0 to 180. The
/// limits of `first` and `second` are not used.
struct AngleGauge {
  LineGauge first;
  LineGauge second;
  ValueLimits limits = {};
};

using GaugeFeature = std::variant<CircleGauge, LineGauge>;

/// Measures the distance between two circles' centers, from a center to a line, or the mean of the distances from the
/// midpoint of each of two lines to the other line. The limits of `first` and `second` are not used.
struct DistanceGauge {
  GaugeFeature first;
  GaugeFeature second;
  ValueLimits limits = {};
};

/// Measures the area of the largest defect that Recognizer::compare finds, which is 0 if there is none.
struct DefectCheck {
  std::optional<Region> region = std::nullopt;  ///< `region`, `threshold` and `tolerance` are as in CompareOptions
  double max_area = 0;
  double threshold = CompareOptions::kDefaultThreshold;
  std::optional<double> tolerance = std::nullopt;
  double min_coverage = 0.98;  ///< with a lower Comparison::coverage, the value cannot be measured
};

/// Model files store the index of the alternative, so the order is fixed.
using Check = std::variant<CaliperGauge, CircleGauge, LineGauge, AngleGauge, DistanceGauge, DefectCheck>;

/// A check that is saved with a label.
struct CheckInfo {
  std::string name;
  std::optional<int> view;  ///< the lesson whose coordinates it uses; unset if that has been removed or replaced
  Check check;
};

struct CheckResult {
  std::string name;
  double value = 0;  ///< NaN if it cannot be measured, which fails
  ValueLimits limits;
  bool passed = false;
  /// What was measured, for drawing, as open polylines in the searched image: the fitted geometry, or the box of each
  /// defect. For a gauge whose value is NaN, the given geometry.
  std::vector<Polygon> polylines;
};

struct InspectionResult {
  bool passed = false;              ///< every check passed
  std::vector<CheckResult> checks;  ///< in the order in which they were added
};

}  // namespace foveate
