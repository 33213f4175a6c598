// Compares two aligned images in small overlapping windows, each of which may be displaced.
#pragma once

#include <vector>

#include "locate/search_images.hpp"

namespace foveate::locate {

struct WindowComparison {
  double weight = 0;  ///< its opaque pixels, as a fraction of a whole window; those at the border count less
  /// Sums over its pixels, divided by the area of a whole window.
  double template_variance = 0, image_variance = 0, squared_error = 0;
  double displacement = 0;  ///< in template pixels
  double chroma_error = 0;  ///< the length of the mean difference
  double centrality = 0;    ///< falls from 1 at the center of the template toward 0 at its border
};

/// `pixel_size` is that of the coarser of the template and the instance, in template pixels. `chroma_errors` has no
/// images or two. A window's error excludes its displacement and most of its intensity offset.
std::vector<WindowComparison> compare_windows(const ConstImageSpan& prediction, const ConstImageSpan& instance,
                                              const std::vector<FloatImage>& chroma_errors,
                                              const ConstImageSpan& opacity, double pixel_size);

}  // namespace foveate::locate
