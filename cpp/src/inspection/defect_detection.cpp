#include "inspection/defect_detection.hpp"

#include <algorithm>
#include <memory>
#include <utility>

#include "image/connected_components.hpp"
#include "inspection/defect_pixels.hpp"
#include "model/check_validation.hpp"

namespace foveate {
namespace {

constexpr double kMinDefectArea = 2;              // in square coarse pixels; a single pixel is noise
constexpr float kForegroundContactRadius = 1.5F;  // in coarse pixels
/// Pixels belong to one defect if they are at most twice the tolerance apart, up to this many pixels.
constexpr double kMaxDefectLinkDistance = 6;

struct DefectComponent {
  ConnectedComponent pixels;
  bool is_missing;
};

/// Returns whether `component` touches the foreground, or enters the hull without reaching the border of the region.
/// This excludes debris beside the object, and a neighboring object that extends into a concavity without contact.
bool belongs_to_object(const AlignedPair& pair, const ConnectedComponent& component, int link_distance) {
  const auto has_neighbor = [&component](int distance, const auto& predicate) {
    return std::any_of(component.begin(), component.end(), [&](Pixel p) {
      return predicate(p) || predicate({p.x - distance, p.y}) || predicate({p.x + distance, p.y}) ||
             predicate({p.x, p.y - distance}) || predicate({p.x, p.y + distance});
    });
  };
  const auto is_foreground = [&pair](Pixel pixel) { return pair.region.is_fitted(pixel) && pair.is_foreground(pixel); };
  return has_neighbor(static_cast<int>(std::lround(kForegroundContactRadius * pair.coarse_pixel_size)),
                      is_foreground) ||
         (!has_neighbor(link_distance, [&pair](Pixel pixel) { return !pair.region.is_inspected(pixel); }) &&
          std::any_of(component.begin(), component.end(),
                      [&pair](Pixel pixel) { return pair.region.is_in_hull(pixel); }));
}

Defect describe_defect(const ComparisonRegion& region, const DefectComponent& component) {
  Bounds bounds;
  Point sum;
  for (const Pixel pixel : component.pixels) {
    bounds.include_point(region.to_lesson(pixel));
    sum = sum + region.to_lesson(pixel);
  }
  const Point centroid = (1 / static_cast<double>(component.pixels.size())) * sum;
  return {component.is_missing, to_clipped_box(bounds, region.get_window()), centroid,
          static_cast<int>(component.pixels.size()), region.to_image(centroid)};
}

/// Returns `image`, whose top-left pixel lies at the corner of `box`, within a zero image of the lesson's size.
Image embed_in_lesson_frame(Image image, const Box& box, const LessonSource& lesson) {
  if (image.width == lesson.width && image.height == lesson.height) return image;
  Image output = make_zero_image(lesson.width, lesson.height, image.channels);
  const std::size_t row_size = static_cast<std::size_t>(image.width) * image.channels;
  for (int y = 0; y < image.height; ++y) {
    std::copy_n(&image.pixels[y * row_size], row_size,
                &output.pixels[(static_cast<std::size_t>(box.y + y) * lesson.width + box.x) * image.channels]);
  }
  return output;
}

/// Returns a Comparison with only its images set.
Comparison render_comparison_images(const AlignedPair& pair, const std::vector<DefectComponent>& components) {
  const LessonSource& lesson = pair.model->source;
  const Box& window = pair.region.get_window();
  const auto make_output = [&lesson] { return make_zero_image(lesson.width, lesson.height); };
  Comparison comparison{embed_in_lesson_frame(pair.aligned.denormalize_image(), lesson.stored_box, lesson),
                        make_output(),
                        make_output(),
                        make_output(),
                        make_output(),
                        {}};
  const auto to_index = [&](Pixel pixel) {
    return static_cast<std::size_t>(window.y + pixel.y) * lesson.width + window.x + pixel.x;
  };
  const ChannelWeights weights = pair.channels.size() == 1 ? ChannelWeights{1} : kLumaWeights;
  for (int y = 0; y < window.height; ++y) {
    for (int x = 0; x < window.width; ++x) {
      if (!pair.region.is_inspected({x, y})) continue;
      float residual = 0;
      for (std::size_t c = 0; c < pair.channels.size(); ++c)
        residual += weights[c] * pair.channels[c].get_residual({x, y});
      comparison.difference.pixels[to_index({x, y})] = residual / pair.contrast;
      comparison.compared.pixels[to_index({x, y})] = 1;
    }
  }
  for (const auto& [pixels, is_missing] : components) {
    for (const Pixel pixel : pixels) (is_missing ? comparison.missing : comparison.extra).pixels[to_index(pixel)] = 1;
  }
  return comparison;
}

}  // namespace

DefectReport detect_defects(const LessonModelPointer& model, const VariationModel* variation, const ImageView& image,
                            const Match& match, const CompareOptions& options) {
  check_compare_options(options);
  const auto pair = std::make_shared<AlignedPair>(model, image, match, options.region);
  const DefectPixels pixels = find_defect_pixels(*pair, variation, options);
  const double min_area = std::max(options.min_area, kMinDefectArea * square(pair->coarse_pixel_size));
  const Box& window = pair->region.get_window();
  const auto link_distance =
      static_cast<int>(std::clamp(2 * pixels.tolerance * pair->coarse_pixel_size, 1.0, kMaxDefectLinkDistance));
  std::vector<DefectComponent> components;
  for (const bool is_missing : {true, false}) {
    for (ConnectedComponent& component : find_connected_components(is_missing ? pixels.missing : pixels.extra,
                                                                   window.width, window.height, link_distance)) {
      if (static_cast<double>(component.size()) >= min_area &&
          (is_missing || pair->region.is_explicit() || belongs_to_object(*pair, component, link_distance)))
        components.push_back({std::move(component), is_missing});
    }
  }
  std::stable_sort(components.begin(), components.end(), [](const DefectComponent& a, const DefectComponent& b) {
    return a.pixels.size() > b.pixels.size();
  });

  DefectReport report;
  for (const DefectComponent& component : components)
    report.defects.push_back(describe_defect(pair->region, component));
  report.coverage = pair->region.compute_coverage();
  for (ComparedChannel& channel : pair->channels) channel.lesson = {};  // the images do not need them
  report.render_comparison = [pair, components = std::move(components), defects = report.defects,
                              coverage = report.coverage] {
    Comparison comparison = render_comparison_images(*pair, components);
    comparison.defects = defects;
    comparison.coverage = coverage;
    return comparison;
  };
  return report;
}

}  // namespace foveate
