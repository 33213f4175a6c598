// Template matching for screenshots, in one call and without a Recognizer.
#pragma once

#include <optional>
#include <vector>

#include "foveate/image.hpp"
#include "foveate/match.hpp"
#include "foveate/options.hpp"

namespace foveate {

inline constexpr Range kDefaultLocateScale{0.5, 2};

/// Returns every instance of `template_image` in `image`, in reading order, with the label "template". The whole
/// template counts, including its colors and brightness; pixels that are not opaque do not. Match::x and y are the
/// template's center, and Match::corners is its frame. An exact copy scores 1.
///
/// `options.limits` defaults to the angle 0 and to kDefaultLocateScale. A match lies wholly within `options.roi` and
/// `options.mask`. Throws std::invalid_argument if `options` has a `plane`, or a `fit` or `polarity` other than the
/// default, or if the template is found only with red and blue swapped in the one image without a `channel_order`.
std::vector<Match> locate_instances(const ImageView& template_image, const ImageView& image,
                                    const FindOptions& options = {});

/// Returns the instance with the highest score; of equal ones, the topmost.
std::optional<Match> locate_template(const ImageView& template_image, const ImageView& image,
                                     const FindOptions& options = {});

}  // namespace foveate
