#include "shape/pixel_samples.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <limits>
#include <type_traits>

#include "image/alpha_compositing.hpp"
#include "image/pixel_dispatch.hpp"

namespace foveate {
namespace {

// The standard error of a correlation r is about (1 - r^2) / sqrt(sample count).
constexpr int kGraySampleCount = 512;
constexpr int kColorSampleCountPerChannel = 256;
constexpr int kMaxTrialsPerSample = 64;  // a lesson with a smaller fraction of valid pixels gets fewer samples
constexpr float kMinOpaqueSampleAlpha = 0.99F;
constexpr double kMinSampleVariance = 1e-6;  // on a scale of 0 to 255; less is rounding error

/// Returns at most `count` pixels of a `width` x `height` grid that satisfy `is_valid`. They follow
/// the R2 low-discrepancy sequence, which does not alias with a periodic pattern as a regular grid would.
template <class Predicate>
std::vector<Pixel> choose_sample_pixels(int width, int height, int count, const Predicate& is_valid) {
  constexpr std::uint32_t kXIncrement = 3242174889U, kYIncrement = 2447445414U;  // fractions of 2^32
  const bool is_exhaustive = std::int64_t{width} * height <= count;
  const auto scale_fraction = [](std::uint32_t fraction, int size) {
    return static_cast<int>((std::int64_t{fraction} * size) >> 32);
  };
  std::vector<Pixel> pixels;
  pixels.reserve(count);
  const int trial_count = is_exhaustive ? width * height : kMaxTrialsPerSample * count;
  for (int i = 0; i < trial_count && static_cast<int>(pixels.size()) < count; ++i) {
    const Pixel pixel = is_exhaustive
                            ? Pixel{i % width, i / width}
                            : Pixel{scale_fraction(i * kXIncrement, width), scale_fraction(i * kYIncrement, height)};
    if (is_valid(pixel)) pixels.push_back(pixel);
  }
  return pixels;
}

/// Returns the samples of `image`, which has 1 or 3 channels, at `pixels`; none if their values are uniform.
std::vector<PixelSample> read_pixel_samples(const ImageView& image, const std::vector<Pixel>& pixels, int pixel_step) {
  std::vector<std::array<double, 3>> values(pixels.size());
  double low = HUGE_VAL, high = -HUGE_VAL;
  bool is_uniform = true;
  for (int c = 0; c < 3; ++c) {
    const ImageView channel = get_channel(image, has_color(image) ? c : 0);
    dispatch_by_pixel_type(image.type, [&](auto zero) {
      for (std::size_t i = 0; i < pixels.size(); ++i) {
        const std::ptrdiff_t offset = pixel_step * (pixels[i].y * image.row_stride + pixels[i].x * image.pixel_stride);
        values[i][c] =
            static_cast<double>(load_unaligned<decltype(zero)>(static_cast<const char*>(channel.data) + offset));
        low = std::min(low, values[i][c]);
        high = std::max(high, values[i][c]);
        is_uniform = is_uniform && values[i][c] == values[0][c];
      }
    });
  }
  std::vector<PixelSample> samples(is_uniform ? 0 : pixels.size());
  for (std::size_t i = 0; i < samples.size(); ++i) {
    samples[i] = {static_cast<std::uint16_t>(pixels[i].x), static_cast<std::uint16_t>(pixels[i].y), {}};
    for (int c = 0; c < 3; ++c)
      samples[i].values[c] = static_cast<std::uint8_t>(std::lrint((values[i][c] - low) / (high - low) * 255));
  }
  return samples;
}

using SampleLanes = std::array<float, kLaneCount>;

/// The bilinear footprints of kLaneCount samples. A sample outside the image or on an invalid pixel has a weight of 0.
struct SampleFootprints {
  std::array<int, kLaneCount> x, y;
  SampleLanes x_fraction, y_fraction, weights;
};

SampleFootprints project_samples(const PixelSample* samples, int count, const std::array<float, 9>& h,
                                 const ImageView& image, const ConstImageSpan& valid_mask) {
  SampleFootprints footprints;
  SampleLanes x{}, y{};
  for (int i = 0; i < count; ++i) {
    x[i] = samples[i].x;
    y[i] = samples[i].y;
  }
  const auto max_x = static_cast<float>(image.width - 1), max_y = static_cast<float>(image.height - 1);
  for (int i = 0; i < kLaneCount; ++i) {
    const float inverse_w = 1 / (h[6] * x[i] + h[7] * y[i] + h[8]);
    const float image_x = (h[0] * x[i] + h[1] * y[i] + h[2]) * inverse_w;
    const float image_y = (h[3] * x[i] + h[4] * y[i] + h[5]) * inverse_w;
    // With the bound as the first argument, NaN is clamped too.
    const float clamped_x = std::min(max_x, std::max(0.0F, image_x));
    const float clamped_y = std::min(max_y, std::max(0.0F, image_y));
    const float distance = std::max(std::abs(clamped_x - image_x), std::abs(clamped_y - image_y));
    footprints.weights[i] = static_cast<float>(static_cast<int>(i < count) & static_cast<int>(distance < 0.5F));
    footprints.x[i] = static_cast<int>(std::min(clamped_x, max_x - 1));
    footprints.y[i] = static_cast<int>(std::min(clamped_y, max_y - 1));
    footprints.x_fraction[i] = clamped_x - static_cast<float>(footprints.x[i]);
    footprints.y_fraction[i] = clamped_y - static_cast<float>(footprints.y[i]);
  }
  for (int i = 0; valid_mask.data != nullptr && i < count; ++i) {
    footprints.weights[i] *= valid_mask.at(footprints.x[i] + static_cast<int>(footprints.x_fraction[i] > 0.5F),
                                           footprints.y[i] + static_cast<int>(footprints.y_fraction[i] > 0.5F));
  }
  return footprints;
}

/// Interpolates `channel` at `footprints`, and returns the values after `normalization`.
template <class T>
SampleLanes interpolate_channel(const ImageView& channel, const IntensityNormalization& normalization,
                                const SampleFootprints& footprints) {
  using Intermediate = std::conditional_t<sizeof(T) <= 2, float, double>;
  std::array<std::array<T, kLaneCount>, 4> corners;
  for (int i = 0; i < kLaneCount; ++i) {
    const char* address = static_cast<const char*>(channel.data) + footprints.y[i] * channel.row_stride +
                          footprints.x[i] * channel.pixel_stride;
    corners[0][i] = load_unaligned<T>(address);
    corners[1][i] = load_unaligned<T>(address + channel.pixel_stride);
    corners[2][i] = load_unaligned<T>(address + channel.row_stride);
    corners[3][i] = load_unaligned<T>(address + channel.row_stride + channel.pixel_stride);
  }
  const auto offset = static_cast<Intermediate>(normalization.offset);
  const auto gain = static_cast<Intermediate>(normalization.gain);
  SampleLanes values;
  for (int i = 0; i < kLaneCount; ++i) {
    const auto get_corner = [&](int index) { return static_cast<Intermediate>(corners[index][i]); };
    const Intermediate top = get_corner(0) + footprints.x_fraction[i] * (get_corner(1) - get_corner(0));
    const Intermediate bottom = get_corner(2) + footprints.x_fraction[i] * (get_corner(3) - get_corner(2));
    values[i] = static_cast<float>((top + footprints.y_fraction[i] * (bottom - top) - offset) * gain);
  }
  return values;
}

void convert_to_luma(std::array<SampleLanes, 3>& channels) {
  for (int i = 0; i < kLaneCount; ++i) {
    channels[0][i] =
        kLumaWeights[0] * channels[0][i] + kLumaWeights[1] * channels[1][i] + kLumaWeights[2] * channels[2][i];
  }
}

}  // namespace

PixelSamples extract_pixel_samples(const SanitizedImage& lesson_image, Point top_left) {
  const ImageView image = lesson_image.get_roi_view();
  const ConstImageSpan valid_mask = lesson_image.get_valid_mask();
  const FloatImage alpha = read_alpha(image, "image");
  const int step = ceil_div(std::max(image.width, image.height), std::numeric_limits<std::uint16_t>::max());
  const auto sample_image = [&](const ImageView& values, const ConstImageSpan& opacity) {
    const auto is_valid = [&](Pixel pixel) {
      return (valid_mask.data == nullptr || valid_mask.at(step * pixel.x, step * pixel.y) != 0) &&
             (opacity.data == nullptr || opacity.at(step * pixel.x, step * pixel.y) >= kMinOpaqueSampleAlpha);
    };
    const int count = has_color(values) ? kColorSampleCountPerChannel : kGraySampleCount;
    return read_pixel_samples(
        values, choose_sample_pixels(ceil_div(image.width, step), ceil_div(image.height, step), count, is_valid), step);
  };
  PixelSamples result{top_left, step, has_color(image), false, sample_image(image, alpha)};
  if (!result.samples.empty() || alpha.data == nullptr) return result;
  return {top_left, step, false, true, sample_image(get_channel(image, image.channels - 1), {})};
}

PixelPairs sample_pixel_pairs(const PixelSamples& samples, const SanitizedImage& image,
                              const ProjectiveTransform& transform) {
  const ImageView pixels = image.get_roi_view();
  const ProjectiveTransform to_roi =
      ProjectiveTransform::from_translation(-1 * get_top_left(image.get_roi())) * transform *
      ProjectiveTransform::from_similarity(Similarity::from_scale(samples.pixel_step, samples.top_left));
  std::array<float, 9> matrix{};
  std::transform(to_roi.matrix.begin(), to_roi.matrix.end(), matrix.begin(),
                 [](double value) { return static_cast<float>(value); });
  const int image_channel_count = has_color(pixels) ? 3 : 1, lesson_channel_count = samples.has_color ? 3 : 1;
  const int channel_count = std::min(image_channel_count, lesson_channel_count);
  std::array<ImageView, 3> channels;
  for (int c = 0; c < image_channel_count; ++c) channels[c] = get_channel(pixels, c);

  const auto sample_count = static_cast<int>(samples.samples.size());
  const std::size_t value_count = samples.samples.size() * channel_count;
  PixelPairs pairs{std::vector<float>(sample_count), 0, std::vector<float>(value_count),
                   std::vector<float>(value_count)};
  std::array<SampleLanes, 3> lesson_values{}, image_values{};
  for (int first = 0; first < sample_count; first += kLaneCount) {
    const PixelSample* block = &samples.samples[first];
    const int count = std::min(kLaneCount, sample_count - first);
    const SampleFootprints footprints = project_samples(block, count, matrix, pixels, image.get_valid_mask());
    dispatch_by_pixel_type(pixels.type, [&](auto zero) {
      for (int c = 0; c < image_channel_count; ++c)
        image_values[c] = interpolate_channel<decltype(zero)>(channels[c], image.get_normalization(), footprints);
    });
    for (int c = 0; c < lesson_channel_count; ++c) {
      for (int i = 0; i < count; ++i) lesson_values[c][i] = block[i].values[c];
    }
    if (image_channel_count > channel_count) convert_to_luma(image_values);
    if (lesson_channel_count > channel_count) convert_to_luma(lesson_values);
    std::copy_n(footprints.weights.begin(), count, &pairs.weights[first]);
    for (int c = 0; c < channel_count; ++c) {
      std::copy_n(lesson_values[c].begin(), count, &pairs.lesson_values[c * sample_count + first]);
      std::copy_n(image_values[c].begin(), count, &pairs.image_values[c * sample_count + first]);
    }
  }
  const Eigen::Map<const Eigen::ArrayXf> weights(pairs.weights.data(), sample_count);
  pairs.valid_count = weights.sum();
  for (std::vector<float>* values : {&pairs.lesson_values, &pairs.image_values}) {
    for (std::size_t first = 0; first < value_count; first += sample_count) {
      Eigen::Map<Eigen::ArrayXf> channel(&(*values)[first], sample_count);
      const float mean = (channel * weights).sum() / std::max(pairs.valid_count, 1.0F);
      channel = (channel - mean) * weights;
    }
  }
  return pairs;
}

double PixelPairs::compute_correlation() const {
  const auto size = static_cast<Eigen::Index>(lesson_values.size());
  const Eigen::Map<const Eigen::ArrayXf> a(lesson_values.data(), size), b(image_values.data(), size);
  const double lesson_energy = a.square().sum(), image_energy = b.square().sum();
  if (!(std::min(lesson_energy, image_energy) > kMinSampleVariance * valid_count)) return 0;
  return std::clamp((a * b).sum() / std::sqrt(lesson_energy * image_energy), -1.0, 1.0);
}

double measure_correlation(const PixelSamples& samples, const SanitizedImage& image,
                           const ProjectiveTransform& transform) {
  const double correlation = sample_pixel_pairs(samples, image, transform).compute_correlation();
  return samples.is_silhouette ? std::abs(correlation) : correlation;
}

}  // namespace foveate
