#pragma once

#include <optional>

#include "foveate/plane.hpp"
#include "inspection/edge_gauging.hpp"
#include "model/inspection_settings.hpp"

namespace foveate {

ValueLimits get_check_limits(const Check& check);

/// Evaluates checks on one match. It is not thread-safe, and `model`, `variation`, `match` and the pixels must outlive
/// it.
class CheckEvaluator {
 public:
  /// `model` is the lesson of `match`, and `variation` is null if none was taught for it. With `plane`, values are in
  /// world units. Throws std::invalid_argument if `image` or the transform of `match` is invalid.
  CheckEvaluator(const LessonModelPointer& model, const VariationModel* variation, const ImageView& image,
                 const Match& match, std::optional<Plane> plane);

  /// `check` must have passed validate_check. The result has no name.
  CheckResult evaluate_check(const Check& check);

 private:
  /// A circle's center, or a line's midpoint and direction, in the units of the values.
  struct Feature {
    Point center;
    std::optional<Point> direction;
    double value = 0;  // of the feature's own gauge
  };
  using Polylines = std::vector<Polygon>;

  /// Each of these appends what it measured to `polylines`.
  std::optional<Feature> fit_feature(const CircleGauge& gauge, Polylines& polylines);
  std::optional<Feature> fit_feature(const LineGauge& gauge, Polylines& polylines);
  double measure_value(const CaliperGauge& gauge, Polylines& polylines);
  double measure_value(const CircleGauge& gauge, Polylines& polylines);
  double measure_value(const LineGauge& gauge, Polylines& polylines);
  double measure_value(const AngleGauge& gauge, Polylines& polylines);
  double measure_value(const DistanceGauge& gauge, Polylines& polylines);
  double measure_value(const DefectCheck& check, Polylines& polylines);

  EdgeGauging& get_gauging();
  /// Convert between pixels of the searched image and the units of the values.
  Point to_units(Point pixel) const;
  std::vector<Point> to_units(std::vector<Point> pixels) const;
  Point to_pixels(Point position) const;

  const LessonModelPointer& model_;
  const VariationModel* variation_;
  ImageView image_;
  const Match& match_;
  std::optional<Plane> plane_;
  CameraTransform to_image_;
  std::optional<EdgeGauging> gauging_;
};

/// Throws std::invalid_argument unless `check` is valid and can be measured in the image of `model` itself.
void validate_check_on_lesson(const Check& check, const LessonModelPointer& model);

}  // namespace foveate
