#include "search/occlusion.hpp"

#include <algorithm>
#include <cmath>

#include "geometry/polygon.hpp"
#include "image/point_sampling.hpp"
#include "model/occlusion_template.hpp"
#include "search/match_transform.hpp"
#include "util/quantile.hpp"

namespace foveate {
namespace {

/// The residual of a hidden cell, as a fraction of the object's contrast in the image. Noise raises it.
constexpr Range kHiddenResidualRange{0.2, 0.5};
constexpr double kBoundaryContrastQuantile = 0.6;    // above the median, so that half of the boundary may be hidden
constexpr double kMaxMissingBoundaryContrast = 0.2;  // as a fraction of that contrast

/// The colors of an image at the probes of an OcclusionTemplate.
class OcclusionProbes {
 public:
  OcclusionProbes(const OcclusionTemplate& lesson, const ImageView& image, const Match& match)
      : lesson_(lesson), image_(image), to_image_(get_camera_transform(match)) {
    const double distance = lesson.probe_distance / std::min(std::sqrt(std::abs(determinant(match.matrix))), 1.0);
    points_.reserve(lesson.cells.size() + 2 * lesson.boundary.size());
    for (const OcclusionTemplate::Cell& cell : lesson.cells) points_.push_back(to_image_(cell.probe));
    for (const auto& [position, normal, has_edge] : lesson.boundary) {
      points_.push_back(to_image_(position - distance * normal));
      points_.push_back(to_image_(position + distance * normal));
    }
    is_within_image_ = std::all_of(points_.begin(), points_.end(), [&](Point p) { return is_in_image(image, p); });
    sample_image(image, points_, count_color_channels(image), Interpolation::Nearest, values_);
  }

  bool is_within_image() const { return is_within_image_; }
  bool is_visible(Point lesson_point) const { return is_in_image(image_, to_image_(lesson_point)); }

  /// Returns the contrast across each boundary point, or NaN where the lesson has no edge or the image no pixels.
  std::vector<double> measure_boundary_contrasts() const {
    std::vector<double> contrasts(lesson_.boundary.size(), std::nan(""));
    for (std::size_t i = 0, probe = lesson_.cells.size(); i < contrasts.size(); ++i, probe += 2) {
      if (lesson_.boundary[i].has_edge && is_valid(probe) && is_valid(probe + 1))
        contrasts[i] = compute_max_channel_difference(get_color(probe), get_color(probe + 1));
    }
    return contrasts;
  }

  /// Returns whether a gain and an offset for each channel explain every cell, and raises `contrast` to that of the
  /// lesson's pattern under those gains. This is the only work on the cells of a free, evenly lit object.
  bool fit_gain_and_offset(double& contrast) const {
    const std::size_t count = lesson_.cells.size();
    bool is_explained = is_within_image_;
    for (int c = 0; c < count_color_channels(image_); ++c) {
      const double* values = &values_[c * points_.size()];
      double sum = 0, covariance = 0, variance = kUniformLessonVariance * static_cast<double>(count);
      for (std::size_t i = 0; i < count; ++i) {
        sum += values[i];
        covariance += get_reference(i, c) * values[i];
        variance += square(get_reference(i, c));
      }
      const double mean = sum / static_cast<double>(count), gain = covariance / variance;
      contrast = std::max(contrast, std::abs(gain) * lesson_.color_range);
      for (std::size_t i = 0; i < count; ++i) {
        is_explained &= std::abs(values[i] - mean - gain * get_reference(i, c)) <=
                        contrast * (kHiddenResidualRange.low + lesson_.cells[i].uncertainty);
      }
    }
    return is_explained;
  }

  /// Sets the flag of each cell whose color is an outlier of a robust fit with shading.
  void mark_mismatched_cells(const ShapeModel& shape, double contrast, std::vector<bool>& is_hidden) const {
    std::vector<ShadingSample> samples;
    std::vector<std::size_t> cell_indices;
    for (std::size_t i = 0; i < lesson_.cells.size(); ++i) {
      if (!is_valid(i)) continue;
      const OcclusionTemplate::Cell& cell = lesson_.cells[i];
      samples.push_back({(1 / shape.radius) * (cell.probe - shape.center),
                         get_color(i),
                         {get_reference(i, 0), cell.color[1], cell.color[2]},
                         contrast * cell.uncertainty});
      cell_indices.push_back(i);
    }
    if (samples.empty()) return;
    const ShadingModel model = fit_shading(samples, count_color_channels(image_),
                                           {contrast * kHiddenResidualRange.low, contrast * kHiddenResidualRange.high});
    for (std::size_t i = 0; i < samples.size(); ++i) {
      if (!model.is_inlier(samples[i])) is_hidden[cell_indices[i]] = true;
    }
  }

 private:
  /// The gain of a lesson whose colors have a much smaller variance, which is noise, is about 0.
  static constexpr double kUniformLessonVariance = 1e-3;

  Color get_color(std::size_t probe) const { return get_sampled_color(values_, points_.size(), probe); }
  bool is_valid(std::size_t probe) const {
    const Color color = get_color(probe);
    return (is_within_image_ || is_in_image(image_, points_[probe])) && std::isfinite(color[0] + color[1] + color[2]);
  }
  double get_reference(std::size_t cell_index, int channel) const {
    return image_.channels >= 3 ? lesson_.cells[cell_index].color[channel] : lesson_.cells[cell_index].gray;
  }

  const OcclusionTemplate& lesson_;
  const ImageView& image_;
  CameraTransform to_image_;
  std::vector<Point> points_;  // the cells' probes, and then the inner and the outer probe of each boundary point
  std::vector<double> values_;
  bool is_within_image_ = true;
};

double compute_typical_boundary_contrast(std::vector<double> contrasts) {
  contrasts.erase(std::remove_if(contrasts.begin(), contrasts.end(), [](double value) { return std::isnan(value); }),
                  contrasts.end());
  return contrasts.empty() ? 0 : compute_quantile(contrasts, kBoundaryContrastQuantile);
}

/// Sets the flag of each cell that lies between a run of boundary points without contrast and the run's chord. That
/// reveals an occluder of the object's own color. A neighbor that only touches a straight side hides no area.
void mark_cells_behind_missing_boundary(const OcclusionTemplate& lesson, const std::vector<double>& contrasts,
                                        double min_contrast, std::vector<bool>& is_hidden) {
  const std::size_t count = contrasts.size();
  const auto is_missing = [&](std::size_t i) { return contrasts[i % count] < min_contrast; };
  const auto get_position = [&](std::size_t i) { return lesson.boundary[i % count].position; };
  for (std::size_t first = count; first < 2 * count; ++first) {
    if (!is_missing(first) || is_missing(first - 1) || !is_missing(first + 1)) continue;
    Polygon run{0.5 * (get_position(first - 1) + get_position(first))};
    std::size_t end = first;
    for (; is_missing(end); ++end) run.push_back(get_position(end));
    run.push_back(0.5 * (get_position(end - 1) + get_position(end)));
    for (std::size_t i = 0; i < lesson.cells.size(); ++i) {
      if (is_point_in_polygon(run, lesson.cells[i].centroid)) is_hidden[i] = true;
    }
  }
}

}  // namespace

double measure_occlusion(const LessonModel& model, const ImageView& image, const Match& match) {
  const OcclusionTemplate& lesson = model.get_occlusion_template();
  const OcclusionProbes probes(lesson, image, match);
  const std::vector<double> boundary_contrasts = probes.measure_boundary_contrasts();
  const double boundary_contrast = compute_typical_boundary_contrast(boundary_contrasts);
  std::vector<bool> is_hidden(lesson.cells.size());
  mark_cells_behind_missing_boundary(lesson, boundary_contrasts, kMaxMissingBoundaryContrast * boundary_contrast,
                                     is_hidden);
  // The surface of a part that was taught from a drawing may have any appearance.
  if (double contrast = boundary_contrast;
      !model.source.drawing && !probes.fit_gain_and_offset(contrast) && contrast > 0)
    probes.mark_mismatched_cells(model.shape, contrast, is_hidden);
  double occlusion = 0;
  for (std::size_t i = 0; i < lesson.cells.size(); ++i) {
    if (is_hidden[i] || (!probes.is_within_image() && !probes.is_visible(lesson.cells[i].centroid)))
      occlusion += lesson.cells[i].area_fraction;
  }
  return std::min(occlusion, 1.0);
}

std::vector<Match> add_occlusions(const LessonSnapshot& snapshot, const ImageView& image, std::vector<Match> matches) {
  for (Match& match : matches)
    match.occlusion = measure_occlusion(snapshot.get_model(find_lesson_index(match, snapshot)), image, match);
  return matches;
}

}  // namespace foveate
