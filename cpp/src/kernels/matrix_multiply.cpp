#include "kernels/matrix_multiply.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/matrix_multiply.cpp"
#include <hwy/foreach_target.h>

#include "kernels/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace foveate::kernels::HWY_NAMESPACE {
namespace {

/// Accumulates the block of `output` at (x, y) in registers. The summation order is independent of the block size.
template <int RowCount, int VectorCount>
void multiply_block(const ConstImageSpan& a, const ConstImageSpan& b, int y, int x, const ImageSpan& output) {
  FloatVec sums[RowCount][VectorCount];
  for (auto& row : sums) {
    for (FloatVec& sum : row) sum = splat(0);
  }
  for (int k = 0; k < a.width; ++k) {
    FloatVec b_values[VectorCount];
    for (int v = 0; v < VectorCount; ++v) b_values[v] = load(b.get_row(k) + x + v * kVectorWidth);
    for (int r = 0; r < RowCount; ++r) {
      const FloatVec a_value = splat(a.at(k, y + r));
      for (int v = 0; v < VectorCount; ++v) sums[r][v] = hn::MulAdd(a_value, b_values[v], sums[r][v]);
    }
  }
  for (int r = 0; r < RowCount; ++r) {
    for (int v = 0; v < VectorCount; ++v) store(sums[r][v], output.get_row(y + r) + x + v * kVectorWidth);
  }
}

template <int RowCount, int VectorCount>
void multiply_columns(const ConstImageSpan& a, const ConstImageSpan& b, int x, const ImageSpan& output) {
  int y = 0;
  for (; y + RowCount <= a.height; y += RowCount) multiply_block<RowCount, VectorCount>(a, b, y, x, output);
  for (; y < a.height; ++y) multiply_block<1, VectorCount>(a, b, y, x, output);
}

}  // namespace

void multiply_matrices(const ConstImageSpan& a, const ConstImageSpan& b, const ImageSpan& output) {
  constexpr int kBlockRowCount = kVectorWidth == 16 ? 4 : 2;  // the accumulators fill half of the vector registers
  int x = 0;
  for (; x + 3 * kVectorWidth < b.width; x += 4 * kVectorWidth) multiply_columns<kBlockRowCount, 4>(a, b, x, output);
  for (; x < b.width; x += kVectorWidth) multiply_columns<6, 1>(a, b, x, output);
}

}  // namespace foveate::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace foveate::kernels {

HWY_EXPORT(multiply_matrices);

void multiply_matrices(const ConstImageSpan& a, const ConstImageSpan& b, const ImageSpan& output) {
  HWY_DYNAMIC_DISPATCH(multiply_matrices)(a, b, output);
}

}  // namespace foveate::kernels
#endif
