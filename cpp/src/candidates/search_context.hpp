#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "candidates/candidate.hpp"
#include "image/pyramid.hpp"
#include "model/lesson_snapshot.hpp"
#include "refine/parameters.hpp"
#include "refine/similarity_refiner.hpp"
#include "score/parameters.hpp"

namespace foveate {

/// The immutable inputs of the search of one single-channel image. All that it refers to must outlive it.
struct SearchContext {
  const LessonSnapshot& snapshot;
  const Pyramid& pyramid;
  SearchRequirements requirements;
  const RefinementParameters& refinement_parameters;
  const ScoreParameters& score_parameters;
  const ImageView* color_image = nullptr;                      ///< the source of `pyramid`; null if it has no color
  const std::vector<std::string>* requested_labels = nullptr;  ///< the labels to report, sorted; null for all

  SearchStrategy strategy = SearchStrategy::Auto;
  bool has_byte_intensities = false;  ///< `pyramid` holds the gray values of a UInt8 image, which are not normalized
  const SanitizedImage* source_image = nullptr;  ///< of which `pyramid` shows the roi; needed to build a Match

  const LessonModel& get_model(int lesson_index) const { return snapshot.get_model(lesson_index); }

  const ResolvedLimits& get_limits(int lesson_index) const {
    return requirements.limits_by_group[snapshot.get_group_index(lesson_index)];
  }

  bool is_label_requested(int lesson_index) const {
    return requested_labels == nullptr ||
           std::binary_search(requested_labels->begin(), requested_labels->end(), get_model(lesson_index).source.label);
  }

  SimilarityRefiner make_refiner(int lesson_index) const {
    return {pyramid, get_model(lesson_index).shape, refinement_parameters};
  }

  /// Returns the radius of the candidate's shape, in image pixels.
  double compute_radius(const Candidate& candidate) const {
    return get_model(candidate.lesson_index).shape.radius * candidate.state.pose.get_scale();
  }

  /// Returns the radius of the lesson's surface map at `pose`, in image pixels: the shape's radius and four cells.
  double compute_support_radius(int lesson_index, const Similarity& pose) const {
    const ShapeModel& shape = get_model(lesson_index).shape;
    return (shape.radius + 4 * shape.surface_map.cell_size) * pose.get_scale();
  }
};

}  // namespace foveate
