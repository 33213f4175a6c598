// What a recognizer stores besides its lessons. serialization/model_records.cpp saves each member as a record.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "foveate/options.hpp"

namespace foveate {

struct LessonCheck;
struct VariationModel;

/// Shared by all views of a label. Each LessonEntry has a copy, so hold large members by std::shared_ptr<const T>.
struct LabelSettings {
  Limits limits;
  std::shared_ptr<const std::vector<LessonCheck>> checks = nullptr;  ///< these two are null instead of empty
  std::shared_ptr<const std::vector<VariationModel>> variations = nullptr;
};

struct RecognizerSettings {
  std::optional<Plane> plane;                 ///< the default for searches that specify no plane
  std::optional<ChannelOrder> channel_order;  ///< of the color images that declare none
};

}  // namespace foveate
