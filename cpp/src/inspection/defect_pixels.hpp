#pragma once

#include <vector>

#include "inspection/aligned_pair.hpp"
#include "model/inspection_settings.hpp"

namespace foveate {

/// The inspected pixels that differ from the lesson, relative to the window of the comparison.
struct DefectPixels {
  std::vector<Pixel> missing;
  std::vector<Pixel> extra;
  double tolerance = 0;  ///< CompareOptions::tolerance, or its default for this image
};

/// `variation` is null if none was taught for the lesson.
DefectPixels find_defect_pixels(const AlignedPair& pair, const VariationModel* variation,
                                const CompareOptions& options);

}  // namespace foveate
