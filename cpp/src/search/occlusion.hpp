#pragma once

#include <vector>

#include "foveate/match.hpp"
#include "model/lesson_snapshot.hpp"

namespace foveate {

/// Returns the fraction of the area of `match`, a match of `model`, that lies outside `image` or is hidden in it. An
/// area is hidden if its colors contradict the lesson, or if it lies between a missing part of the outer boundary and
/// that part's chord.
double measure_occlusion(const LessonModel& model, const ImageView& image, const Match& match);

/// Returns `matches`, which were found with `snapshot` in the caller's whole `image`, with Match::occlusion set.
std::vector<Match> add_occlusions(const LessonSnapshot& snapshot, const ImageView& image, std::vector<Match> matches);

}  // namespace foveate
