#include "inspection/check_evaluation.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "geometry/robust_fit.hpp"
#include "image/pixel_conversion.hpp"
#include "inspection/defect_detection.hpp"
#include "model/check_validation.hpp"
#include "util/argument_checks.hpp"

namespace foveate {
namespace {

constexpr double kUnmeasurable = std::numeric_limits<double>::quiet_NaN();
constexpr int kNominalArcSegmentCount = 32;

}  // namespace

ValueLimits get_check_limits(const Check& check) {
  const auto get_limits = [](const auto& alternative) {
    if constexpr (std::is_same_v<decltype(alternative), const DefectCheck&>) {
      return ValueLimits{std::nullopt, alternative.max_area};
    } else {
      return alternative.limits;
    }
  };
  return std::visit(get_limits, check);
}

CheckEvaluator::CheckEvaluator(const LessonModelPointer& model, const VariationModel* variation, const ImageView& image,
                               const Match& match, std::optional<Plane> plane)
    : model_(model),
      variation_(variation),
      image_(image),
      match_(match),
      plane_(std::move(plane)),
      to_image_(get_validated_match_transform(match, *model)) {
  check_image(image, "image");
  if (const auto size = plane_ ? plane_->image_size() : std::nullopt) {
    require(size->width == image.width && size->height == image.height, "image has ", image.width, " x ", image.height,
            " pixels, but plane was calibrated for ", size->width, " x ", size->height,
            "; pass the image in which the match was found");
  }
  require(plane_ || !match.world, "match was found with a plane, but the recognizer has none; pass the same plane, so ",
          "that the values are in world units");
}

CheckResult CheckEvaluator::evaluate_check(const Check& check) {
  CheckResult result;
  result.limits = get_check_limits(check);
  result.value =
      std::visit([&](const auto& alternative) { return measure_value(alternative, result.polylines); }, check);
  result.passed =
      result.value >= result.limits.low.value_or(-HUGE_VAL) && result.value <= result.limits.high.value_or(HUGE_VAL);
  return result;
}

EdgeGauging& CheckEvaluator::get_gauging() {
  return gauging_ ? *gauging_ : gauging_.emplace(*model_, image_, to_image_);
}

Point CheckEvaluator::to_units(Point pixel) const {
  return plane_ ? plane_->to_world(pixel, model_->source.object_height) : pixel;
}

std::vector<Point> CheckEvaluator::to_units(std::vector<Point> pixels) const {
  for (Point& pixel : pixels) pixel = to_units(pixel);
  return pixels;
}

Point CheckEvaluator::to_pixels(Point position) const {
  return plane_ ? plane_->to_pixels(position, model_->source.object_height) : position;
}

std::optional<CheckEvaluator::Feature> CheckEvaluator::fit_feature(const CircleGauge& gauge, Polylines& polylines) {
  const EdgePoints points = get_gauging().find_edges(gauge);
  Polygon& polyline = polylines.emplace_back();
  if (points.inliers.empty()) {
    for (int i = 0; i <= kNominalArcSegmentCount; ++i)
      polyline.push_back(to_image_(compute_arc_point(gauge, 1.0 * i / kNominalArcSegmentCount)));
    return std::nullopt;
  }
  polyline = points.inliers;
  if (gauge.arc.high - gauge.arc.low == 360) polyline.push_back(points.inliers[0]);
  const FittedCircle circle = FittedCircle::from_points(to_units(points.inliers));
  return Feature{circle.center, std::nullopt, 2 * circle.radius};
}

std::optional<CheckEvaluator::Feature> CheckEvaluator::fit_feature(const LineGauge& gauge, Polylines& polylines) {
  const EdgePoints points = get_gauging().find_edges(gauge);
  if (points.inliers.empty()) {
    polylines.push_back({to_image_(gauge.start), to_image_(gauge.end)});
    return std::nullopt;
  }
  polylines.push_back(points.all.empty() ? points.inliers : points.all);
  const FittedLine line = FittedLine::from_points(to_units(points.inliers));
  Range distances;
  for (const Point point : to_units(points.all)) {
    const double distance = line.compute_signed_distance(point);
    distances = {std::min(distances.low, distance), std::max(distances.high, distance)};
  }
  // The centroid of the inliers shifts along the line when some are rejected, but the gauge's midpoint does not.
  const Point midpoint = to_units(to_image_(0.5 * (gauge.start + gauge.end)));
  return Feature{line.center + dot(midpoint - line.center, line.direction) * line.direction, line.direction,
                 points.all.empty() ? kUnmeasurable : distances.high - distances.low};
}

double CheckEvaluator::measure_value(const CaliperGauge& gauge, Polylines& polylines) {
  const auto edges = get_gauging().find_edges(gauge);
  const auto [first, last] = edges.value_or(std::array{to_image_(gauge.start), to_image_(gauge.end)});
  polylines.push_back({first, last});
  return edges ? length(to_units(last) - to_units(first)) : kUnmeasurable;
}

double CheckEvaluator::measure_value(const CircleGauge& gauge, Polylines& polylines) {
  const std::optional<Feature> circle = fit_feature(gauge, polylines);
  return circle ? circle->value : kUnmeasurable;
}

double CheckEvaluator::measure_value(const LineGauge& gauge, Polylines& polylines) {
  const std::optional<Feature> line = fit_feature(gauge, polylines);
  return line ? line->value : kUnmeasurable;
}

double CheckEvaluator::measure_value(const AngleGauge& gauge, Polylines& polylines) {
  const std::optional<Feature> first = fit_feature(gauge.first, polylines),
                               second = fit_feature(gauge.second, polylines);
  if (!first || !second) return kUnmeasurable;
  return to_degrees(
      std::atan2(std::abs(cross(*first->direction, *second->direction)), dot(*first->direction, *second->direction)));
}

double CheckEvaluator::measure_value(const DistanceGauge& gauge, Polylines& polylines) {
  const auto fit = [&](const auto& feature) { return fit_feature(feature, polylines); };
  const std::optional<Feature> first = std::visit(fit, gauge.first), second = std::visit(fit, gauge.second);
  if (!first || !second) return kUnmeasurable;
  // Returns the segment from the center of `from` to the nearest point of `to`.
  const auto connect_features = [](const Feature& from, const Feature& to) {
    const Point direction = to.direction.value_or(Point{});
    return std::array{from.center, to.center + dot(from.center - to.center, direction) * direction};
  };
  const auto [start, end] = first->direction ? connect_features(*second, *first) : connect_features(*first, *second);
  polylines.push_back({to_pixels(start), to_pixels(end)});
  if (!first->direction || !second->direction) return length(end - start);
  const auto [other_start, other_end] = connect_features(*first, *second);
  return (length(end - start) + length(other_end - other_start)) / 2;
}

double CheckEvaluator::measure_value(const DefectCheck& check, Polylines& polylines) {
  const DefectReport report =
      detect_defects(model_, variation_, image_, match_, {check.threshold, check.tolerance, check.region});
  double max_area = 0;
  for (const Defect& defect : report.defects) {
    const auto compute_step = [&](Point step) {
      return to_units(to_image_(defect.centre + step)) - to_units(defect.in_picture);
    };
    max_area = std::max(max_area, defect.area * std::abs(cross(compute_step({1, 0}), compute_step({0, 1}))));
    const Bounds bounds = to_bounds(defect.box);
    Polygon& polyline = polylines.emplace_back();
    for (const Point corner : Bounds{bounds.low - Point{0.5, 0.5}, bounds.high + Point{0.5, 0.5}}.get_corners())
      polyline.push_back(to_image_(corner));
    polyline.push_back(polyline[0]);
  }
  return report.coverage > 0 && report.coverage >= check.min_coverage ? max_area : kUnmeasurable;
}

void validate_check_on_lesson(const Check& check, const LessonModelPointer& model) {
  validate_check(check);
  const LessonSource& lesson = model->source;
  if (const auto* defect_check = std::get_if<DefectCheck>(&check)) {
    if (defect_check->region) compute_validated_region_bounds(*defect_check->region, lesson);
    return;
  }
  Match match;
  match.matrix = Similarity::from_scale(1, -1 * get_top_left(lesson.roi)).to_affine();
  const ImageView image = lesson.get_pixels(lesson.roi);
  require(!std::isnan(CheckEvaluator(model, nullptr, image, match, std::nullopt).evaluate_check(check).value),
          "check finds no edge to measure in the lesson image of '", lesson.label,
          "'; pass positions in pixels of that image, within the taught region, or lower min_contrast");
}

}  // namespace foveate
