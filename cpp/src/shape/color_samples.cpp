#include "shape/color_samples.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <iterator>

#include "image/chroma_edges.hpp"
#include "image/owned_image.hpp"
#include "kernels/separable_filter.hpp"
#include "util/subsample.hpp"

namespace foveate {
namespace {

constexpr std::size_t kColorSampleCount = 48;  // enough to average out noise and specular highlights
// The chroma magnitude that is normalized to 0.5, as a fraction of the object's value range.
constexpr float kHalfSaturationChroma = 0.15F;
constexpr double kEdgeColorSampleInset = 1.2;  // from an edge point into the foreground, in template samples

/// Returns `samples`, which must not be empty, with the chroma that `image` has at their positions.
ColorSamples measure_chroma(ColorSamples samples, const ImageView& image, const Similarity& pose) {
  // The first half of `pixels` lies at the samples. The second half lies twice as far out, partly on the background.
  const auto count = static_cast<int>(samples.size());
  const std::size_t element_size = get_element_size(image.type);
  OwnedImage pixels{image.type, 2 * count, 1, 3, std::vector<std::uint8_t>(6 * element_size * count)};
  const auto to_pixel = [](double coordinate, int size) {
    return static_cast<int>(std::clamp(coordinate + 0.5, 0.0, size - 1.0));
  };
  for (int i = 0; i < 2 * count; ++i) {
    const Point position = pose((i < count ? 1.0 : 2.0) * Point{samples[i % count].x, samples[i % count].y});
    const char* source = static_cast<const char*>(image.data) + to_pixel(position.y, image.height) * image.row_stride +
                         to_pixel(position.x, image.width) * image.pixel_stride;
    for (int channel = 0; channel < 3; ++channel) {
      std::memcpy(&pixels.bytes[(3 * i + channel) * element_size], source + channel * image.channel_stride,
                  element_size);
    }
  }
  ImageView view = pixels.get_view();
  view.channel_order = image.channel_order;
  const FloatImage first = read_intensity(view, {}, kOpponentChannels[0]);
  const FloatImage second = read_intensity(view, {}, kOpponentChannels[1]);
  const auto [min_luma, max_luma] = kernels::compute_value_range(read_intensity(view));
  const auto get_magnitude = [&](int i) { return std::sqrt(square(first.at(i, 0)) + square(second.at(i, 0))); };
  float value_range = max_luma - min_luma;
  for (int i = 0; i < count; ++i) value_range = std::max(value_range, get_magnitude(i));
  for (int i = 0; i < count; ++i) {
    const float divisor = get_magnitude(i) + kHalfSaturationChroma * value_range + 1e-30F;
    samples[i].chroma = {first.at(i, 0) / divisor, second.at(i, 0) / divisor};
  }
  return samples;
}

/// Returns whether the three channels are equal at every sample, as in the image of a monochrome camera.
bool is_monochrome(const ColorSamples& samples) {
  constexpr float kMaxRoundingError = 1e-3F;
  return std::all_of(samples.begin(), samples.end(), [](const ColorSample& sample) {
    return std::abs(sample.chroma[0]) + std::abs(sample.chroma[1]) < kMaxRoundingError;
  });
}

/// Returns the mean distance between the chroma of `expected` and `sign` times that of `measured`.
float compute_mean_distance(const ColorSamples& expected, const ColorSamples& measured, float sign) {
  float distance_sum = 0, count = 0;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    const float distance = std::sqrt(square(sign * measured[i].chroma[0] - expected[i].chroma[0]) +
                                     square(sign * measured[i].chroma[1] - expected[i].chroma[1]));
    if (std::isnan(distance)) continue;
    distance_sum += distance;
    ++count;
  }
  return distance_sum / std::max(count, 1.0F);
}

}  // namespace

ColorDistance compute_color_distance(const ColorSamples& samples, const ImageView& image, const Similarity& pose,
                                     ColorAmbiguity ambiguity, const std::function<bool(Point)>& is_visible) {
  ColorSamples expected;
  std::copy_if(samples.begin(), samples.end(), std::back_inserter(expected), [&](const ColorSample& sample) {
    const Point position{sample.x, sample.y}, pixel = pose(position);
    return pixel.x >= 0 && pixel.y >= 0 && pixel.x < image.width && pixel.y < image.height &&
           (!is_visible || is_visible(position));
  });
  if (expected.empty()) return {};
  const auto compute_min_distance = [&](const ColorSamples& measured) {
    const float distance = compute_mean_distance(expected, measured, 1);
    return ambiguity.may_be_negative ? std::min(distance, compute_mean_distance(expected, measured, -1)) : distance;
  };
  const ColorSamples measured = measure_chroma(expected, image, pose);
  ColorDistance distance{compute_mean_distance(expected, measured, 1), 0};
  if (is_monochrome(expected) || is_monochrome(measured)) return distance;
  distance.minimum = compute_min_distance(measured);
  if (ambiguity.may_be_swapped) {
    ImageView swapped = image;
    swapped.channel_order = image.channel_order == ChannelOrder::Bgr ? ChannelOrder::Rgb : ChannelOrder::Bgr;
    distance.minimum = std::min(distance.minimum, compute_min_distance(measure_chroma(expected, swapped, pose)));
  }
  return distance;
}

ColorSamples extract_color_samples(const ImageView& lesson_image, const ShapeModel& shape, Point top_left) {
  if (!has_color(lesson_image)) return {};
  ColorSamples samples;
  const auto add_sample = [&samples](Point position) {
    samples.push_back({static_cast<float>(position.x), static_cast<float>(position.y), {}});
  };
  const SurfaceMap& map = shape.surface_map;
  for (int y = 0; y < map.height; ++y) {
    for (int x = 0; x < map.width; ++x) {
      const Point cell{static_cast<double>(x), static_cast<double>(y)};
      if (map.get_nearest_cell(cell).foreground_mask > 0.5F) add_sample(map.get_cell_to_object()(cell));
    }
  }
  if (samples.size() < kColorSampleCount) {  // a thin structure has few foreground cells: sample beside its edges
    const EdgeTemplate& edges = shape.templates_by_scale.front();
    for (int i = 0; i < edges.point_count; ++i) {
      add_sample(edges.get_position(i) + (map.is_foreground_bright ? kEdgeColorSampleInset : -kEdgeColorSampleInset) *
                                             edges.sample_spacing * edges.get_normal(i));
    }
  }
  return measure_chroma(subsample_evenly(samples, kColorSampleCount), lesson_image,
                        Similarity::from_scale(1, shape.center - top_left));
}

}  // namespace foveate
