// The parts of an explanation that concern one position of the searched image.
#pragma once

#include <string>
#include <vector>

#include "foveate/explanation.hpp"
#include "model/lesson_snapshot.hpp"

namespace foveate {

/// Returns whether `position` lies within the corners of `match`, or close to them.
bool contains_position(const Match& match, Point position);

/// Returns the region of the image in which lies every object within `options.limits` that contains `position`.
Box compute_position_roi(const LessonSnapshot& snapshot, const FindOptions& options, Point position);

/// Marks the best rejected candidate of the best few labels, and of each of `options.labels`, as a near miss.
/// `candidates` is sorted by descending score, and contains only those at the position.
void mark_near_misses_by_label(std::vector<ExplainedCandidate>& candidates, const FindOptions& options,
                               double min_score);

/// Returns Explanation::position_summary. `position` lies within the image.
std::string summarize_position(const Explanation& explanation, const FindOptions& options, Point position);

}  // namespace foveate
