#pragma once

#include <cstddef>

namespace foveate {

/// The number of floats in the widest SIMD vector. Kernels may access a row or an array up to the next multiple of it.
inline constexpr int kLaneCount = 16;

struct Pixel {
  int x, y;
};

/// A non-owning view of a row-major 2D array.
template <class T>
struct ArrayView2D {
  T* data = nullptr;
  int width = 0;
  int height = 0;
  std::ptrdiff_t stride = 0;  ///< between rows, in elements

  T* get_row(int y) const { return data + y * stride; }
  T& at(int x, int y) const { return get_row(y)[x]; }
  ArrayView2D get_subview(int x, int y, int subview_width, int subview_height) const {
    return {get_row(y) + x, subview_width, subview_height, stride};
  }
  // NOLINTNEXTLINE(google-explicit-constructor)
  operator ArrayView2D<const T>() const { return {data, width, height, stride}; }
};

using ConstImageSpan = ArrayView2D<const float>;
using ImageSpan = ArrayView2D<float>;

}  // namespace foveate
