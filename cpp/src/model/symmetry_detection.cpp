#include "model/symmetry_detection.hpp"

#include <algorithm>
#include <numeric>

#include "model/rotation_center.hpp"
#include "refine/similarity_refiner.hpp"
#include "util/argument_checks.hpp"
#include "util/subsample.hpp"

namespace foveate {
namespace {

constexpr float kSymmetryScanRadius = 28.0F;        // in template samples; this resolves the teeth of a gear
constexpr float kMinNearSymmetrySimilarity = 0.5F;  // the gradient similarity, as a fraction of the identity's
constexpr float kMinNearSymmetryCoverage = 0.6F;
// An exact symmetry satisfies all of the next three limits.
constexpr float kMaxSymmetryMissingFraction = 0.03F;    // of the identity's coverage
constexpr float kMaxSymmetryMissingStrongCount = 2.5F;  // strong edge points; a notch or a pinhole exceeds it
constexpr float kMaxSymmetryRmsResidual = 0.3F;         // in template samples
constexpr double kMinCenterDistance = 0.2;              // in template samples; a nearer second center adds nothing
constexpr int kMaxNearSymmetryCount = 160;              // a spacing of about 2 degrees

/// Matches a shape against the patch that it was extracted from. Each `transform` is in object coordinates.
class SelfMatcher {
 public:
  SelfMatcher(const ObjectPatch& patch, const ShapeModel& shape)
      : pyramid_(copy_image(patch.intensity.image), thread_pool_),
        refiner_(pyramid_, shape, kDefaultRefinementParameters),
        identity_state_{patch.get_transform_to(patch.intensity)} {
    identity_state_.is_scale_fixed = true;
    scan_level_ = refiner_.select_level(identity_state_, kSymmetryScanRadius);
    fine_level_ = refiner_.select_level(identity_state_, 8 * kSymmetryScanRadius);
    refiner_.measure_edges(identity_state_, refiner_.select_template(identity_state_, fine_level_), fine_level_,
                           EdgeTemplate::kMaxBlockCount, identity_measurements_);
  }

  const EdgeTemplate& get_scan_template() const { return refiner_.select_template(identity_state_, scan_level_); }

  /// Returns whether the shape is so large that its finest detail is lost on the level at which it is scored.
  bool has_fine_detail() const { return scan_level_ - fine_level_ >= 2; }

  float compute_gradient_similarity(const Similarity& transform) const {
    return refiner_.compute_gradient_similarity(make_state(transform), get_scan_template(), scan_level_, 2,
                                                pyramid_.get_contrast() / 2);
  }

  /// The next call of a non-const method overwrites the result.
  const EdgeMeasurements& measure_edges(const Similarity& transform, bool use_fine_level) {
    PoseState state = make_state(transform);
    if (use_fine_level) {
      refiner_.refine_coarse(state, fine_level_, EdgeTemplate::kMaxBlockCount, 1, 0, measurements_);
    } else {
      refiner_.measure_edges(state, get_scan_template(), scan_level_, EdgeTemplate::kMaxBlockCount, measurements_);
    }
    return measurements_;
  }

  /// Refines `transform` in place and returns its coverage.
  float refine_transform(Similarity& transform) {
    PoseState state = make_state(transform);
    refiner_.refine_coarse(state, scan_level_, EdgeTemplate::kFarthestPointBlockCount, 3, kMinNearSymmetryCoverage,
                           measurements_);
    transform = identity_state_.pose.inverse() * state.pose;
    return measurements_.summary.coverage;
  }

  bool is_exact_symmetry(const Similarity& transform, bool is_angle_fixed = false) {
    PoseState state = make_state(transform);
    state.is_angle_fixed = is_angle_fixed;
    refiner_.refine_coarse(state, fine_level_, EdgeTemplate::kMaxBlockCount, 2, kMinNearSymmetryCoverage,
                           measurements_);
    if (measurements_.summary.coverage < (1 - kMaxSymmetryMissingFraction) * identity_measurements_.summary.coverage)
      return false;
    const EdgeTemplate& edges = *measurements_.edge_template;
    float missing_strong_count = 0;
    float squared_residual_sum = 0;
    for (int i = 0; i < edges.point_count; ++i) {
      missing_strong_count += edges.is_strong(i) && measurements_.get_inlier_weight(i) < 0.2F &&
                                      identity_measurements_.get_inlier_weight(i) > 0.8F
                                  ? 1
                                  : 0;
      squared_residual_sum +=
          measurements_.get_inlier_weight(i) * square(measurements_.blocks[i / kLaneCount].offset[i % kLaneCount]);
    }
    return missing_strong_count <= kMaxSymmetryMissingStrongCount &&
           squared_residual_sum < square(kMaxSymmetryRmsResidual) * static_cast<float>(edges.point_count);
  }

 private:
  PoseState make_state(const Similarity& transform) const {
    PoseState state = identity_state_;
    state.pose = state.pose * transform;
    return state;
  }

  ThreadPool thread_pool_;
  Pyramid pyramid_;
  SimilarityRefiner refiner_;
  PoseState identity_state_;
  int scan_level_ = 0;
  int fine_level_ = 0;
  EdgeMeasurements identity_measurements_;
  EdgeMeasurements measurements_;
};

struct RotationScan {
  std::vector<Similarity> transforms;  // those that map most edges onto edges, without the identity; peaks are refined
  bool is_nearly_circular = false;     // more than 3/4 of all angles have a high gradient similarity
};

/// Evaluates evenly spaced rotations, each applied after a reflection if `mirrored`. Each angle is tried about the
/// origin and about `other_center`, because a hole or a mark moves the origin away from the center of the contour.
RotationScan scan_rotations(SelfMatcher& matcher, float radius, bool mirrored, Point other_center = {}) {
  const double tolerance = matcher.get_scan_template().sample_spacing;
  const int angle_count = std::max(round_up(static_cast<int>(2 * kPi * radius / (1.2 * tolerance)), 12), 24);
  const Similarity step = Similarity::from_rotation(360.0 / angle_count);
  std::vector<Similarity> transforms(angle_count);
  std::vector<float> similarities(angle_count);
  const bool has_other_center = length(other_center) > kMinCenterDistance * tolerance;
  Similarity rotation{1, 0, {}, mirrored};
  for (int i = 0; i < angle_count; ++i, rotation = step * rotation) {
    transforms[i] = rotation;
    similarities[i] = matcher.compute_gradient_similarity(rotation);
    if (!has_other_center) continue;
    const Similarity other = Similarity::from_scale(1, other_center - rotation(other_center)) * rotation;
    if (const float similarity = matcher.compute_gradient_similarity(other); similarity > similarities[i]) {
      transforms[i] = other;
      similarities[i] = similarity;
    }
  }
  const float min_similarity = kMinNearSymmetrySimilarity * matcher.compute_gradient_similarity({});
  RotationScan scan;
  scan.is_nearly_circular = 4 * std::count_if(similarities.begin(), similarities.end(),
                                              [=](float similarity) { return similarity > min_similarity; }) >
                            3 * angle_count;
  for (int i = 0; i < angle_count; ++i) {
    const bool is_peak = similarities[i] >= std::max(similarities[(i + 1) % angle_count],
                                                     similarities[(i + angle_count - 1) % angle_count]);
    if (similarities[i] < min_similarity || !(is_peak || (scan.is_nearly_circular && !mirrored))) continue;
    if (is_peak && matcher.refine_transform(transforms[i]) < kMinNearSymmetryCoverage) continue;
    if (compute_pose_distance(transforms[i], {}, radius) > tolerance) scan.transforms.push_back(transforms[i]);
  }
  return scan;
}

/// Sets `symmetry.order` to the highest order of exact rotational symmetry, and sets `symmetry.rotation_center`.
void detect_symmetry_order(SelfMatcher& matcher, const RotationScan& scan, Symmetry& symmetry) {
  constexpr double kGoldenAngle = 137.5078;  // far from every simple fraction of 360 degrees
  if (Similarity rotation = Similarity::from_rotation(kGoldenAngle);
      scan.is_nearly_circular && matcher.refine_transform(rotation) > kMinNearSymmetryCoverage) {
    symmetry.rotation_center = compute_fixed_point(rotation);
    const auto is_symmetric_at = [&](double degrees) {
      return matcher.is_exact_symmetry(symmetry.make_rotation(degrees), true);
    };
    if (is_symmetric_at(kGoldenAngle) && is_symmetric_at(kGoldenAngle / 3) && is_symmetric_at(kGoldenAngle / 5) &&
        is_symmetric_at(kGoldenAngle / 11)) {
      symmetry.order = 0;
      return;
    }
  }
  int previous_order = 0;
  for (const Similarity& generator : scan.transforms) {
    const double degrees = generator.get_angle() < 0 ? generator.get_angle() + 360 : generator.get_angle();
    const int order = static_cast<int>(std::lround(360 / std::max(degrees, 1.0)));
    if (order < 2 || order == previous_order || std::abs(degrees - 360.0 / order) > 1.5) continue;
    previous_order = order;
    // NOLINTNEXTLINE(bugprone-integer-division): the multiple of 360 / order that is nearest to 180
    Similarity largest_rotation = Similarity::from_rotation(360.0 * (order / 2) / order);
    if (matcher.refine_transform(largest_rotation) < 1 - 3 * kMaxSymmetryMissingFraction) continue;
    symmetry.rotation_center = compute_fixed_point(largest_rotation);
    // Any sufficiently small rotation passes is_exact_symmetry, so its multiples are tested too. Their angle is fixed,
    // or refinement could rotate them back.
    const auto is_symmetric_at_multiple = [&](int multiple) {
      return matcher.is_exact_symmetry(symmetry.make_rotation(360.0 * multiple / order), true);
    };
    if (matcher.is_exact_symmetry(largest_rotation) && is_symmetric_at_multiple(1) &&
        (order < 8 || (is_symmetric_at_multiple(order / 3) && is_symmetric_at_multiple(order / 5)))) {
      symmetry.order = order;
      return;
    }
  }
}

/// Returns the edge points within `region`. They are extracted separately, because a mark there may be
/// too faint or too small for the templates of the whole shape.
EdgeTemplate extract_orientation_points(const ObjectPatch& patch, const ShapeModel& shape, const Bounds& region) {
  constexpr double kMaxSamplesPerDiagonal = 32;
  float spacing = shape.templates_by_scale.front().sample_spacing;
  while (length(region.high - region.low) > kMaxSamplesPerDiagonal * spacing) spacing *= kSqrt2;
  const ScaleSpaceImage image = blur_and_resample(patch.intensity, kSampledBlur * spacing, spacing / 2);
  EdgeTemplate points = extract_edge_template(patch, image, image, spacing, region);
  require(points.point_count > 0, "orientation_roi contains no edge of the object; pass a box around the feature ",
          "that distinguishes its rotations, with a margin of a few pixels");
  return points;
}

/// Returns the edge points that are most often missing under `rotations`. The votes of each rotation are normalized,
/// so that every rotation is represented.
EdgeTemplate select_discriminative_points(SelfMatcher& matcher, const std::vector<Similarity>& rotations) {
  // A pinhole in a large object appears only in the finest template. That template is not used if it mismatches widely
  // under every rotation, because its differences are then surface wear, unless the coarser one shows no difference.
  const std::vector<Similarity> sampled_rotations = subsample_evenly(rotations, 12);
  const auto has_matching_rotation = [&](bool is_fine) {
    return std::any_of(sampled_rotations.begin(), sampled_rotations.end(), [&](const Similarity& rotation) {
      return matcher.measure_edges(rotation, is_fine).summary.coverage > 1 - kMaxSymmetryMissingFraction;
    });
  };
  const bool use_fine_level =
      matcher.has_fine_detail() && (has_matching_rotation(false) || has_matching_rotation(true));
  const EdgeTemplate& edges = *matcher.measure_edges({}, use_fine_level).edge_template;
  std::vector<float> votes(edges.point_count);
  std::vector<float> missing_weights(edges.point_count);
  for (const Similarity& rotation : sampled_rotations) {
    const EdgeMeasurements& measurements = matcher.measure_edges(rotation, use_fine_level);
    for (int i = 0; i < edges.point_count; ++i)
      missing_weights[i] = edges.get_weight(i) * (1 - measurements.get_inlier_weight(i));
    const float total_weight = std::accumulate(missing_weights.begin(), missing_weights.end(), 1.0F);
    for (int i = 0; i < edges.point_count; ++i) votes[i] += missing_weights[i] / total_weight;
  }
  const float min_vote = 0.3F * *std::max_element(votes.begin(), votes.end());
  std::vector<int> selected_indices;
  for (int i = 0; i < edges.point_count; ++i) {
    if (votes[i] >= min_vote) selected_indices.push_back(i);
  }
  return edges.select_points(
      subsample_evenly(selected_indices, std::size_t{EdgeTemplate::kFarthestPointBlockCount} * kLaneCount));
}

}  // namespace

Symmetry detect_symmetry(const ObjectPatch& patch, const ShapeModel& shape) {
  SelfMatcher matcher(patch, shape);
  Symmetry symmetry;
  const Point center = patch.declared_symmetry.value_or(1) != 1 ? patch.declared_rotation_center
                                                                : compute_hull_center(matcher.get_scan_template());
  const RotationScan scan = scan_rotations(matcher, shape.radius, false, center);
  symmetry.has_orientation_roi = patch.orientation_bounds.has_value();
  if (patch.declared_symmetry) {
    symmetry.order = *patch.declared_symmetry;
    symmetry.rotation_center = center;
  } else if (!symmetry.has_orientation_roi) {
    detect_symmetry_order(matcher, scan, symmetry);
  }
  if (symmetry.order > 0) {
    // Rotations that differ by an exact symmetry are equivalent, so one period is enough.
    const double half_period = 180.0 / symmetry.order;
    for (const Similarity& rotation : scan.transforms) {
      if (symmetry.order == 1 || std::abs(rotation.get_angle()) < half_period + 1)
        symmetry.near_symmetry_rotations.push_back(rotation);
    }
    symmetry.near_symmetry_rotations = subsample_evenly(symmetry.near_symmetry_rotations, kMaxNearSymmetryCount);
    if (patch.orientation_bounds) {
      symmetry.discriminative_points = extract_orientation_points(patch, shape, *patch.orientation_bounds);
    } else if (!symmetry.near_symmetry_rotations.empty()) {
      symmetry.discriminative_points = select_discriminative_points(matcher, symmetry.near_symmetry_rotations);
    }
  }
  const RotationScan mirrored_scan = symmetry.order == 0 ? RotationScan{} : scan_rotations(matcher, shape.radius, true);
  symmetry.is_achiral =
      symmetry.order == 0 ||
      std::any_of(mirrored_scan.transforms.begin(), mirrored_scan.transforms.end(),
                  [&](const Similarity& reflection) { return matcher.is_exact_symmetry(reflection); });
  if (!symmetry.is_achiral) symmetry.near_symmetry_reflections = subsample_evenly(mirrored_scan.transforms, 8);
  return symmetry;
}

}  // namespace foveate
