#include "kernels/int8_search.hpp"

#include <cstring>
#include <limits>
#include <numeric>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/int8_search.cpp"
#include <hwy/foreach_target.h>

#include "kernels/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace foveate::kernels::HWY_NAMESPACE {

namespace {

/// Returns the term that cancels the bias of 128 of an EmbeddingBlock in every dot product with `query`.
HWY_INLINE IntVec compute_bias_correction(const QuantizedEmbedding& query) {
  return hn::Set(kInt, -128 * std::accumulate(query.begin(), query.end(), 0));
}

/// Returns `initial` plus the dot products of `query` with one vector of embeddings in `block`, starting at `lane`.
HWY_INLINE IntVec add_dot_products(IntVec initial, const QuantizedEmbedding& query, const EmbeddingBlock& block,
                                   int lane) {
  const hn::Repartition<std::uint8_t, IntTag> unsigned_tag;
  const hn::Repartition<std::int8_t, IntTag> signed_tag;
  IntVec sums[2] = {initial, hn::Zero(kInt)};
  HWY_UNROLL(16)
  for (int quad = 0; quad < kEmbeddingSize / 4; ++quad) {
    std::int32_t query_quad = 0;
    std::memcpy(&query_quad, &query[4 * quad], sizeof query_quad);
    const auto embedding_quads = hn::Load(unsigned_tag, &block.bytes[(quad * kLaneCount + lane) * 4]);
    sums[quad % 2] = hn::SumOfMulQuadAccumulate(kInt, embedding_quads,
                                                hn::BitCast(signed_tag, hn::Set(kInt, query_quad)), sums[quad % 2]);
  }
  return sums[0] + sums[1];
}

}  // namespace

void sort_neighbors(Neighbors& neighbors) {
  // A branchless rank sort, which is faster than a comparison sort for 32 elements.
  constexpr int kNeighborCount = std::tuple_size_v<Neighbors>;
  constexpr std::int32_t kEmptyEntryProduct = -(1 << 20);
  std::int32_t keys[kNeighborCount];
  for (int i = 0; i < kNeighborCount; ++i)
    keys[i] = (neighbors[i].id < 0 ? kEmptyEntryProduct : neighbors[i].dot_product) * kNeighborCount - i;
  std::int32_t ranks[kNeighborCount];
  for (int i = 0; i < kNeighborCount; i += kVectorWidth) {
    const IntVec lane_keys = hn::LoadU(kInt, keys + i);
    IntVec rank = hn::Zero(kInt);
    for (const std::int32_t key : keys) rank -= hn::VecFromMask(kInt, hn::Set(kInt, key) > lane_keys);
    hn::StoreU(rank, kInt, ranks + i);
  }
  const Neighbors unsorted = neighbors;
  for (int i = 0; i < kNeighborCount; ++i) neighbors[ranks[i]] = unsorted[i];
}

void project_vector(const QuantizedEmbedding* vector, int chunk_count, const EmbeddingBlock* matrix,
                    std::array<float, kEmbeddingSize>& output) {
  IntVec bias_correction = hn::Zero(kInt);
  for (int chunk = 0; chunk < chunk_count; ++chunk) bias_correction += compute_bias_correction(vector[chunk]);
  for (int row = 0; row < kEmbeddingSize; row += kVectorWidth) {
    IntVec sum = bias_correction;
    for (int chunk = 0; chunk < chunk_count; ++chunk)
      sum += add_dot_products(hn::Zero(kInt), vector[chunk], matrix[row / kLaneCount * chunk_count + chunk],
                              row % kLaneCount);
    store(hn::ConvertTo(kFloat, sum), &output[row]);
  }
}

void find_nearest_embeddings(const QuantizedEmbedding& query, const EmbeddingBlock* const* blocks, int block_count,
                             Neighbors& output) {
  constexpr int kBlockIndexBits = 13;
  constexpr std::int32_t kEmptyKey = std::numeric_limits<std::int32_t>::min();
  static_assert(kMaxBlockCount == 1 << kBlockIndexBits);
  const IntVec bias_correction = compute_bias_correction(query);
  std::int32_t keys[2 * kLaneCount];  // (dot product << kBlockIndexBits) | block index
  for (int lane = 0; lane < kLaneCount; lane += kVectorWidth) {
    IntVec best = hn::Set(kInt, kEmptyKey);
    IntVec second_best = best;
    for (int block = 0; block < block_count; ++block) {
      const IntVec key =
          hn::Or(hn::ShiftLeft<kBlockIndexBits>(add_dot_products(bias_correction, query, *blocks[block], lane)),
                 hn::Set(kInt, block));
      second_best = hn::Max(second_best, hn::Min(best, key));
      best = hn::Max(best, key);
    }
    hn::StoreU(best, kInt, keys + lane);
    hn::StoreU(second_best, kInt, keys + kLaneCount + lane);
  }
  for (int i = 0; i < 2 * kLaneCount; ++i) {
    output[i] = {keys[i] == kEmptyKey ? -1 : blocks[keys[i] & (kMaxBlockCount - 1)]->ids[i % kLaneCount],
                 keys[i] >> kBlockIndexBits};
  }
}

}  // namespace foveate::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace foveate::kernels {

HWY_EXPORT(find_nearest_embeddings);
HWY_EXPORT(sort_neighbors);
HWY_EXPORT(project_vector);

void sort_neighbors(Neighbors& neighbors) { HWY_DYNAMIC_DISPATCH(sort_neighbors)(neighbors); }
void project_vector(const QuantizedEmbedding* vector, int chunk_count, const EmbeddingBlock* matrix,
                    std::array<float, kEmbeddingSize>& output) {
  HWY_DYNAMIC_DISPATCH(project_vector)(vector, chunk_count, matrix, output);
}

void find_nearest_embeddings(const QuantizedEmbedding& query, const EmbeddingBlock* const* blocks, int block_count,
                             Neighbors& output) {
  HWY_DYNAMIC_DISPATCH(find_nearest_embeddings)(query, blocks, block_count, output);
}

}  // namespace foveate::kernels
#endif
