#include "inspection/aligned_pair.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "image/alpha_compositing.hpp"
#include "image/gaussian_filter.hpp"
#include "inspection/blur_estimation.hpp"
#include "inspection/photometric_alignment.hpp"
#include "util/argument_checks.hpp"
#include "util/quantile.hpp"

namespace foveate {
namespace {

/// In coarse pixels. It halves the noise and preserves most of the contrast of a defect that is 2 coarse pixels wide.
constexpr float kComparisonSmoothingSigma = 0.7F;
constexpr float kWarpSigma = 0.4F;        // the mean blur that the bilinear warp adds to the searched image
constexpr float kMinDefocusSigma = 0.5F;  // the smallest blur that is tried to equalize the focus of the two images
constexpr float kMinComparisonContrast = 1e-3F;  // on the normalized range of [0, 255]
/// A pixel is foreground if its prediction differs from the background's by more than this fraction of the contrast.
constexpr float kMinForegroundContrastFraction = 0.2F;

// The illumination is fitted on a grid, and beside edges, so that a thin or small object has samples too.
constexpr double kGridSampleCount = 1000;
constexpr std::size_t kMaxEdgePixelCount = 128;
constexpr std::array kEdgeSampleDistances{3.0, 1.0, 5.0};  // in coarse pixels

// The blur is estimated on tiles around edges, without the margin into which an adjacent tile is blurred. Lengths are
// in coarse pixels.
constexpr std::size_t kBlurTileCount = 6;
constexpr float kBlurTileSide = 40;
constexpr float kBlurTileMargin = 8;

float compute_coarse_pixel_size(const LessonModel& model, const CameraTransform& to_image) {
  const double scale = compute_local_scale(to_image, model.shape.center);
  return static_cast<float>(std::clamp<double>(1 / scale, 1, std::max(model.shape.radius, 1.0F)));
}

void blur_lesson_images(ComparedChannel& channel, float sigma) {
  for (FloatImage& image : channel.lesson) {
    if (image.data != nullptr) image = blur_image(image, sigma);
  }
  channel.basis.first = channel.lesson[0];
  channel.basis.second = channel.lesson[1];
}

/// Returns the minimum and the maximum of `get_value` over `pixels` and `initial`.
template <class ValueGetter>
kernels::ValueRange compute_sample_range(const std::vector<Pixel>& pixels, float initial,
                                         const ValueGetter& get_value) {
  kernels::ValueRange range{initial, initial};
  for (const Pixel pixel : pixels) {
    const float value = get_value(pixel);
    range = {std::min(range.low, value), std::max(range.high, value)};
  }
  return range;
}

/// Scales the first basis value of all channels by one factor, so that the largest range over `samples` is 0 to 1.
void normalize_bases(std::vector<ComparedChannel>& channels, const std::vector<Pixel>& samples,
                     const std::vector<Pixel>& border) {
  float max_range = kMinComparisonContrast;
  for (ComparedChannel& channel : channels) {
    const auto get_intensity = [&channel](Pixel pixel) { return channel.lesson[0].at(pixel.x, pixel.y); };
    const auto [low, high] = compute_sample_range(samples, get_intensity(samples[0]), get_intensity);
    channel.basis.first_offset = low;
    max_range = std::max(max_range, high - low);
  }
  for (ComparedChannel& channel : channels) {
    channel.basis.first_gain = 1 / max_range;
    std::vector<float> values(border.size());
    std::transform(border.begin(), border.end(), values.begin(),
                   [&](Pixel pixel) { return channel.basis.get_first(pixel); });
    channel.first_background = values.empty() ? 0 : compute_median(values);
  }
}

}  // namespace

AlignedPair::AlignedPair(const LessonModelPointer& lesson_model, const ImageView& image, const Match& match,
                         const std::optional<Region>& requested_region)
    : AlignedPair(lesson_model, image, get_validated_match_transform(match, *lesson_model), requested_region) {}

AlignedPair::AlignedPair(LessonModelPointer lesson_model, const ImageView& image, const CameraTransform& to_image,
                         const std::optional<Region>& requested_region)
    : model(std::move(lesson_model)),
      coarse_pixel_size(compute_coarse_pixel_size(*model, to_image)),
      region(*model, requested_region, to_image, get_image_box(image), coarse_pixel_size) {
  check_image(image, "image");
  select_samples();
  const Point center = to_image(model->shape.center);
  require(!samples.empty(), "match at (", center.x, ", ", center.y, ") lies outside the image of ", image.width, " x ",
          image.height, " pixels; pass the image in which it was found");
  const Box& box = model->source.stored_box;
  aligned = PerspectiveWarp(to_image * ProjectiveTransform::from_translation(get_top_left(box)), box.width, box.height,
                            get_image_box(image))
                .warp_channels(image);
  read_channels();
  fit_channels();
  equalize_blur();
  contrast = kMinComparisonContrast;
  for (ComparedChannel& channel : channels) {
    channel.predicted = FloatImage(channel.observed.width, channel.observed.height);
    kernels::predict_intensities(channel.illumination, channel.basis, {0, 0}, channel.predicted);
    const auto [low, high] = compute_sample_range(samples, 0, [&channel](Pixel pixel) {
      return channel.predicted.at(pixel.x, pixel.y) - channel.predict_background(pixel);
    });
    contrast = std::max(contrast, high - low);
  }
}

void AlignedPair::select_samples() {
  const Box& window = region.get_window();
  const auto add_if_fitted = [this](Pixel pixel, std::vector<Pixel>& pixels) {
    if (region.is_fitted(pixel)) pixels.push_back(pixel);
  };
  const int step = 1 + static_cast<int>(std::sqrt(1.0 * window.width * window.height / kGridSampleCount));
  constexpr int kRowShift = 7;  // so that the samples do not lie on a few columns
  for (int y = std::min(step, window.height) / 2; y < window.height; y += step) {
    for (int x = kRowShift * (y / step) % step; x < window.width; x += step) add_if_fitted({x, y}, samples);
  }
  const EdgeTemplate& edges = model->shape.templates_by_scale.front();
  const auto to_pixel = [&](Point position) {
    const Point point = position + model->shape.center - get_top_left(window);
    return Pixel{static_cast<int>(std::lround(point.x)), static_cast<int>(std::lround(point.y))};
  };
  // Only the leading points are in farthest-point order, so the others are taken at even intervals.
  const int ordered_count = EdgeTemplate::kFarthestPointBlockCount * kLaneCount;
  for (int i = 0; i < edges.point_count && edge_pixels.size() < kMaxEdgePixelCount;
       i += i < ordered_count ? 1 : ceil_div(edges.point_count, ordered_count)) {
    if (!edges.is_strong(i)) continue;
    const double distance = coarse_pixel_size * kEdgeSampleDistances[edge_pixels.size() % kEdgeSampleDistances.size()];
    add_if_fitted(to_pixel(edges.get_position(i)), edge_pixels);
    for (const double offset : {distance, -distance})
      add_if_fitted(to_pixel(edges.get_position(i) + offset * edges.get_normal(i)), samples);
  }
}

void AlignedPair::read_channels() {
  const Box &window = region.get_window(), &box = model->source.stored_box;
  const Box in_aligned{window.x - box.x, window.y - box.y, window.width, window.height};
  const ImageView lesson_image = model->source.get_pixels(window);
  const ImageView observed_image = crop_image(aligned.get_view(), in_aligned);
  const IntensityNormalization normalization = compute_normalization(lesson_image, "image");
  const FloatImage alpha = read_alpha(lesson_image, "image");
  const float sigma = kComparisonSmoothingSigma * coarse_pixel_size;
  const bool is_color = has_color(lesson_image) && has_color(observed_image);
  channels.resize(is_color ? 3 : 1);
  for (int c = 0; c < static_cast<int>(channels.size()); ++c) {
    ComparedChannel& channel = channels[c];
    ChannelWeights weights = is_color ? ChannelWeights{} : kLumaWeights;
    if (is_color) weights[c] = 1;
    channel.observed =
        observed_image.channels == static_cast<int>(channels.size())
            ? blur_image(aligned.get_channel(c).get_subview(in_aligned.x, in_aligned.y, window.width, window.height),
                         sigma)
            : blur_image(read_composited_intensity(observed_image, {}, weights), sigma);
    channel.lesson[0] = read_intensity(is_color ? get_channel(lesson_image, c) : lesson_image, normalization);
    if (alpha.data != nullptr) {
      channel.lesson[1] = std::exchange(channel.lesson[0], copy_image(alpha));
      for (int y = 0; y < window.height; ++y) {
        for (int x = 0; x < window.width; ++x) channel.lesson[1].at(x, y) *= alpha.at(x, y) / 255;
      }
    }
    blur_lesson_images(channel, std::hypot(sigma, kWarpSigma * coarse_pixel_size));
  }
  if (alpha.data == nullptr) normalize_bases(channels, samples, region.sample_border());
}

void AlignedPair::fit_channels() {
  std::vector<kernels::BasisImages> bases;
  std::vector<ConstImageSpan> observed;
  for (const ComparedChannel& channel : channels) {
    bases.push_back(channel.basis);
    observed.push_back(channel.observed);
  }
  const std::vector<kernels::IlluminationModel> models = fit_illumination(bases, observed, samples);
  for (std::size_t c = 0; c < channels.size(); ++c) channels[c].illumination = models[c];
}

void AlignedPair::equalize_blur() {
  const auto get_gain = [](const ComparedChannel& channel) {
    return std::abs(channel.illumination.coefficients[1][0] + channel.illumination.coefficients[2][0]);
  };
  const ComparedChannel& strongest = *std::max_element(
      channels.begin(), channels.end(), [&](const auto& a, const auto& b) { return get_gain(a) < get_gain(b); });
  const Box& window = region.get_window();
  const int side = static_cast<int>(kBlurTileSide * coarse_pixel_size);
  const int margin = static_cast<int>(kBlurTileMargin * coarse_pixel_size);
  const int width = std::min(side, window.width), height = std::min(side, window.height);
  const int tile_count = static_cast<int>(std::min(edge_pixels.size(), kBlurTileCount));
  if (tile_count == 0) return;
  const FloatImage predicted(width, tile_count * height), observed(width, tile_count * height);
  const FloatImage valid_mask(width, tile_count * height, 0);
  for (int tile = 0; tile < tile_count; ++tile) {
    const Pixel corner{std::clamp(edge_pixels[tile].x - width / 2, 0, window.width - width),
                       std::clamp(edge_pixels[tile].y - height / 2, 0, window.height - height)};
    kernels::predict_intensities(strongest.illumination, strongest.basis, corner,
                                 predicted.get_subview(0, tile * height, width, height));
    for (int y = 0; y < height; ++y) {
      std::copy_n(&strongest.observed.at(corner.x, corner.y + y), width, observed.get_row(tile * height + y));
      for (int x = 0; y >= std::min(margin, height / 4) && y < height - std::min(margin, height / 4) && x < width; ++x)
        valid_mask.at(x, tile * height + y) = region.is_fitted({corner.x + x, corner.y + y}) ? 1 : 0;
    }
  }
  const float lesson_sigma =
      estimate_relative_blur(predicted, observed, valid_mask, kMinDefocusSigma * coarse_pixel_size);
  const float observed_sigma =
      lesson_sigma > 0 ? 0 : estimate_relative_blur(observed, predicted, valid_mask, kMinDefocusSigma);
  for (ComparedChannel& channel : channels) {
    if (lesson_sigma > 0) blur_lesson_images(channel, lesson_sigma);
    if (observed_sigma > 0) channel.observed = blur_image(channel.observed, observed_sigma);
  }
  if (lesson_sigma + observed_sigma > 0) fit_channels();
}

float AlignedPair::compute_predicted_foreground(Pixel pixel) const {
  float difference = 0;
  for (const ComparedChannel& channel : channels)
    difference =
        std::max(difference, std::abs(channel.predicted.at(pixel.x, pixel.y) - channel.predict_background(pixel)));
  return difference;
}

bool AlignedPair::is_foreground(Pixel pixel) const {
  return compute_predicted_foreground(pixel) > kMinForegroundContrastFraction * contrast;
}

float AlignedPair::compute_residual(Pixel pixel) const {
  float residual = 0;
  for (const ComparedChannel& channel : channels) residual = std::max(residual, std::abs(channel.get_residual(pixel)));
  return residual;
}

}  // namespace foveate
