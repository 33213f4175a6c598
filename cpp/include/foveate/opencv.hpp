// Conversions from OpenCV's types. This header alone needs OpenCV, and only its core module; the library does not.
#pragma once

#include <algorithm>
#include <opencv2/core.hpp>
#include <stdexcept>
#include <string>
#include <vector>

#include "foveate/image.hpp"
#include "foveate/lens.hpp"

namespace foveate {

/// Returns the pixel type of an OpenCV depth, such as CV_16U. Throws std::invalid_argument if there is none.
inline PixelType to_pixel_type(int depth) {
  switch (depth) {
    case CV_8U:
#ifdef CV_Bool
    case CV_Bool:
#endif
      return PixelType::UInt8;
    case CV_8S:
      return PixelType::Int8;
    case CV_16U:
      return PixelType::UInt16;
    case CV_16S:
      return PixelType::Int16;
    case CV_32S:
      return PixelType::Int32;
    case CV_32F:
      return PixelType::Float32;
    case CV_64F:
      return PixelType::Float64;
#ifdef CV_64U  // OpenCV 5
    case CV_32U:
      return PixelType::UInt32;
    case CV_64U:
      return PixelType::UInt64;
    case CV_64S:
      return PixelType::Int64;
#endif
    default:
      throw std::invalid_argument("the cv::Mat has the depth " + std::string(cv::depthToString(depth)) +
                                  ", which is not a foveate::PixelType; convert it to CV_32F with convertTo");
  }
}

/// Returns a view of the pixels of `mat`, which may be a region of a larger matrix, and must outlive the view. Pass
/// ChannelOrder::Rgb if its colors are not in OpenCV's order. Throws std::invalid_argument unless it is a 2D image.
inline ImageView to_image_view(const cv::Mat& mat, ChannelOrder channel_order = ChannelOrder::Bgr) {
  if (mat.empty()) throw std::invalid_argument("the cv::Mat is empty; check that its image was read");
  if (mat.dims != 2) {
    throw std::invalid_argument("the cv::Mat has " + std::to_string(mat.dims) + " dimensions; pass a 2D image");
  }
  return {mat.data,
          to_pixel_type(mat.depth()),
          mat.cols,
          mat.rows,
          mat.channels(),
          static_cast<std::ptrdiff_t>(mat.step[0]),
          static_cast<std::ptrdiff_t>(mat.elemSize()),
          static_cast<std::ptrdiff_t>(mat.elemSize1()),
          channel_order};
}

/// Returns the lens of the outputs of cv::calibrateCamera, or with LensModel::Fisheye, of cv::fisheye::calibrate.
inline Lens to_lens(const cv::Matx33d& camera_matrix, cv::InputArray distortion, LensModel model = LensModel::Pinhole) {
  Homography matrix{};
  std::copy(std::begin(camera_matrix.val), std::end(camera_matrix.val), matrix.begin());
  std::vector<double> coefficients;
  if (!distortion.empty()) distortion.getMat().clone().reshape(1, 1).convertTo(coefficients, CV_64F);
  return {matrix, coefficients, model};
}

}  // namespace foveate
