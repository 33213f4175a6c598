#include "refine/pixel_refinement.hpp"

#include <Eigen/LU>
#include <utility>
#include <vector>

#include "refine/similarity_refiner.hpp"

namespace foveate {
namespace {

constexpr double kMinInitialCorrelation = 0.75;
constexpr int kMaxPixelIterations = 16;
constexpr double kMaxResidualRatio = 0.85;  // of 1 - correlation after a step to that before it
constexpr double kConvergedCorrelation = 0.99999;
constexpr double kMinValidSampleFraction = 0.9;
constexpr double kDifferenceStep = 0.5;  // of the central differences, in lesson pixels
constexpr float kPixelDamping = 1e-5F;

class PixelRefiner {
 public:
  PixelRefiner(const PixelSamples& samples, const ShapeModel& shape, const SanitizedImage& image)
      : samples_(samples), shape_(shape), image_(image) {}

  PixelPairs sample_pairs(const Similarity& pose, Point offset = {}) const {
    const Similarity to_image = Similarity::from_scale(1, get_top_left(image_.get_roi())) * pose *
                                Similarity::from_scale(1, offset - shape_.center);
    return sample_pixel_pairs(samples_, image_, ProjectiveTransform::from_similarity(to_image));
  }

  /// Returns the pose after one step from `state`, at which the image has the values of `pairs`.
  Similarity compute_step(const PoseState& state, const PixelPairs& pairs) const {
    const auto compute_derivative = [&](Point step) {
      Eigen::ArrayXf difference = to_array(sample_pairs(state.pose, step).image_values);
      difference -= to_array(sample_pairs(state.pose, -1 * step).image_values);
      return Eigen::ArrayXf(difference / static_cast<float>(2 * kDifferenceStep));
    };
    const Eigen::ArrayXf dx = compute_derivative({kDifferenceStep, 0}), dy = compute_derivative({0, kDifferenceStep});
    const auto lesson_values = to_array(pairs.lesson_values), image_values = to_array(pairs.image_values);
    const float lesson_energy = lesson_values.square().sum();
    const float gain = (lesson_values * image_values).sum() / lesson_energy;

    // The unknown gain and the offset of each channel are projected out of the normal equations.
    Eigen::Matrix4f matrix = Eigen::Matrix4f::Zero();
    Eigen::Vector4f rhs = Eigen::Vector4f::Zero(), gain_terms = Eigen::Vector4f::Zero();
    const auto count = static_cast<int>(samples_.samples.size());
    for (int first = 0; first < lesson_values.size(); first += count) {
      Eigen::Vector4f offset_terms = Eigen::Vector4f::Zero();
      for (int i = first; i < first + count; ++i) {
        const Point p = (1 / shape_.radius) * (samples_.get_position(i - first) - shape_.center);
        const auto x = static_cast<float>(p.x), y = static_cast<float>(p.y);
        const Eigen::Vector4f jacobian =
            pairs.weights[i - first] * Eigen::Vector4f(dx[i], dy[i], dx[i] * x + dy[i] * y, dy[i] * x - dx[i] * y);
        matrix += jacobian * jacobian.transpose();
        rhs += jacobian * (gain * lesson_values[i] - image_values[i]);
        gain_terms += jacobian * lesson_values[i];
        offset_terms += jacobian;
      }
      matrix -= offset_terms * offset_terms.transpose() / pairs.valid_count;
    }
    matrix -= gain_terms * gain_terms.transpose() / lesson_energy;
    const float trace = matrix.trace();
    matrix /= trace;
    matrix.diagonal() +=
        Eigen::Vector4f(kPixelDamping, kPixelDamping, state.is_scale_fixed ? kFixedParameterPrior : kPixelDamping,
                        state.is_angle_fixed ? kFixedParameterPrior : kPixelDamping);
    const Eigen::Vector4f update = matrix.inverse() * (rhs / trace);
    Similarity increment{state.is_scale_fixed ? 1 : 1.0 + update[2] / shape_.radius,
                         state.is_angle_fixed ? 0 : update[3] / shape_.radius,
                         {update[0], update[1]}};
    if (state.is_scale_fixed) increment = increment * Similarity::from_scale(1 / increment.get_scale());
    return state.pose * increment;
  }

 private:
  static Eigen::Map<const Eigen::ArrayXf> to_array(const std::vector<float>& values) {
    return {values.data(), static_cast<Eigen::Index>(values.size())};
  }

  const PixelSamples& samples_;
  const ShapeModel& shape_;
  const SanitizedImage& image_;
};

}  // namespace

double refine_by_pixels(const PixelSamples& samples, const ShapeModel& shape, const SanitizedImage& image,
                        PoseState& state) {
  const PixelRefiner refiner(samples, shape, image);
  PixelPairs pairs = refiner.sample_pairs(state.pose);
  double correlation = pairs.compute_correlation();
  for (int i = 0;
       i < kMaxPixelIterations && correlation > kMinInitialCorrelation && correlation < kConvergedCorrelation; ++i) {
    const Similarity pose = refiner.compute_step(state, pairs);
    PixelPairs next_pairs = refiner.sample_pairs(pose);
    const double next_correlation = next_pairs.compute_correlation();
    if (!(next_correlation > correlation)) break;
    const bool is_converging = 1 - next_correlation < kMaxResidualRatio * (1 - correlation);
    state.pose = pose;
    pairs = std::move(next_pairs);
    correlation = next_correlation;
    if (!is_converging) break;
  }
  return pairs.valid_count < kMinValidSampleFraction * static_cast<double>(samples.samples.size()) ? 0 : correlation;
}

}  // namespace foveate
