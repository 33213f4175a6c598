// Gives the views of a label one origin and one zero of the angle.
#pragma once

#include <optional>
#include <vector>

#include "model/lesson_model.hpp"

namespace foveate {

/// A label's frame in the coordinates of one lesson.
struct LabelFrame {
  Point origin;
  double reference_angle = 0;
  double object_height = 0;
};

/// Searches the image of `new_view` for `earlier_views`, which have the same label. If one of them matches its whole
/// object, returns the pose of that match.
std::optional<LabelFrame> find_label_frame(const std::vector<LessonModelPointer>& earlier_views,
                                           const LessonModel& new_view);

}  // namespace foveate
