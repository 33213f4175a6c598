#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "foveate/geometry.hpp"
#include "foveate/image.hpp"
#include "foveate/options.hpp"

namespace foveate {

/// A lesson's image, with the pixel type and the channels that it was taught with. It is zero outside the roi.
struct TaughtPicture {
  ImageView view;
  std::shared_ptr<const void> owner;  ///< keeps `view` valid, even after Recognizer::forget removes the lesson
};

/// Pixels of a lesson image: `Region{{x, y, width, height}}`, or `Region::from_mask(mask)`.
struct Region {
  Box box;
  /// Empty for the whole box. Otherwise `box` is the whole lesson image, and this has a byte for each of its pixels,
  /// which is nonzero within the region.
  std::vector<std::uint8_t> mask = {};

  /// `mask` has the size of the lesson image, and is nonzero within the region.
  static Region from_mask(const ImageView& mask);
};

struct CompareOptions {
  static constexpr double kDefaultThreshold = 0.25;
  /// The minimum difference of a defect, as a fraction of the object's contrast; in (0, 1]. Noise raises it.
  double threshold = kDefaultThreshold;
  /// The allowed displacement of an edge, in pixels of the image with the lower resolution. By default it follows the
  /// typical displacement of the object's edges in this image, from 0.6 to 3.
  std::optional<double> tolerance = std::nullopt;
  /// Within the lesson's roi. Defaults to the roi and mask that the lesson was taught with. Without those, it is the
  /// object, its holes and a margin, or the whole lesson image if the object reaches its border.
  std::optional<Region> region = std::nullopt;
  double min_area = 0;  ///< of a reported defect, in pixels of the lesson image
};

/// A connected region in which an object differs from its lesson.
struct Defect {
  bool missing = false;  ///< true for a region of Comparison::missing, false for one of Comparison::extra
  Box box;               ///< `box`, `centre` and `area` are in pixels of the lesson image
  Point centre;
  int area = 0;
  Point in_picture;  ///< `centre` in pixels of the searched image
};

/// The differences between a match and its lesson. Every image has the size of the lesson image; masks are 0 or 1.
struct Comparison {
  Image aligned;     ///< the searched image warped onto the lesson, with its own channels and intensity range
  Image difference;  ///< `aligned` minus the lesson under the same illumination, as a fraction of the contrast
  Image missing;     ///< mask of the pixels that show background where the lesson has foreground
  Image extra;       ///< mask of all other differences: a burr, a filled hole, a stain, an occluder
  Image compared;    ///< mask of the inspected pixels: those of the region that are valid in both images
  std::vector<Defect> defects;  ///< by descending area
  double coverage = 1;          ///< the fraction of the region that lies within the searched image
};

/// A Comparison whose images are rendered only on request, which takes longer than finding the defects.
struct DefectReport {
  std::vector<Defect> defects;  ///< these two are as in Comparison
  double coverage = 1;
  std::function<Comparison()> render_comparison;  ///< needs neither the searched image nor the recognizer
};

/// Returns the next image of a sequence, which must stay valid until the following call, or nothing at its end.
using ImageSource = std::function<std::optional<ImageView>()>;

struct VariationOptions {
  FindOptions search;            ///< `labels` is ignored, and `max_matches` defaults to 1
  std::optional<Region> region;  ///< in which the variation is learned; as in CompareOptions
};

struct ClearanceOptions {
  /// The minimum difference of an obstacle from the background, as a fraction of the object's contrast. Noise raises
  /// it.
  double threshold = 0.15;
  /// The same scene without objects, for a background that is not uniform.
  std::optional<ImageView> background = std::nullopt;
};

struct UnexplainedOptions {
  std::optional<Box> roi;
  /// Minimum length of an object's longer side, in pixels. Defaults to a fifth of the diameter of the smallest lesson
  /// or match, and at least 6.
  std::optional<double> min_size;
};

}  // namespace foveate
