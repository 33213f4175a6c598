#include "kernels/int8_search.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <random>
#include <vector>

#include "support/array_fixtures.hpp"
#include "support/simd_targets.hpp"

namespace foveate::kernels {
namespace {

int compute_dot_product(const QuantizedEmbedding& a, const QuantizedEmbedding& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0);
}

TEST_CASE("find_nearest_embeddings returns the two largest dot products of each lane") {
  for_each_simd_target([] {
    std::mt19937 generator(2);
    for (const int block_count : {0, 1, 2, 37}) {
      const auto query = fixtures::make_random_array<QuantizedEmbedding>(generator, 55);
      std::vector<EmbeddingBlock> blocks(block_count);
      std::vector<const EmbeddingBlock*> block_pointers;
      std::vector<int> products_by_id;
      for (EmbeddingBlock& block : blocks) {
        block_pointers.push_back(&block);
        for (int lane = 0; lane < kLaneCount; ++lane) {
          const auto embedding = fixtures::make_random_array<QuantizedEmbedding>(generator, 55);
          block.set_lane(lane, embedding, static_cast<int>(products_by_id.size()));
          products_by_id.push_back(compute_dot_product(embedding, query));
        }
      }
      Neighbors neighbors;
      find_nearest_embeddings(query, block_pointers.data(), block_count, neighbors);
      for (int i = 0; i < 2 * kLaneCount; ++i) {
        std::vector<int> lane_products;
        for (int id = i % kLaneCount; id < block_count * kLaneCount; id += kLaneCount)
          lane_products.push_back(products_by_id[id]);
        std::sort(lane_products.begin(), lane_products.end(), std::greater<>());
        const int rank = i / kLaneCount;
        REQUIRE((neighbors[i].id >= 0) == (rank < block_count));
        if (neighbors[i].id < 0) continue;
        CHECK(neighbors[i].dot_product == lane_products[rank]);
        CHECK(neighbors[i].dot_product == products_by_id[neighbors[i].id]);
      }
    }
  });
}

TEST_CASE("sort_neighbors is a stable descending sort with empty entries last") {
  for_each_simd_target([] {
    std::mt19937 generator(5);
    Neighbors neighbors;
    for (int i = 0; i < 2 * kLaneCount; ++i)
      neighbors[i] = {i % 5 == 0 ? -1 : i, static_cast<int>(generator() % 20) - 10};
    Neighbors expected = neighbors;
    const auto get_key = [](const Neighbor& neighbor) { return neighbor.id < 0 ? -100 : neighbor.dot_product; };
    std::stable_sort(expected.begin(), expected.end(),
                     [&](const Neighbor& a, const Neighbor& b) { return get_key(a) > get_key(b); });
    sort_neighbors(neighbors);
    for (int i = 0; i < 2 * kLaneCount; ++i) CHECK(neighbors[i].id == expected[i].id);
  });
}

TEST_CASE("project_vector equals the scalar matrix-vector product") {
  constexpr int kChunkCount = 3;
  std::mt19937 generator(6);
  std::array<QuantizedEmbedding, kChunkCount> vector{};
  for (QuantizedEmbedding& chunk : vector) chunk = fixtures::make_random_array<QuantizedEmbedding>(generator, 127);
  std::vector<EmbeddingBlock> matrix(kChunkCount * kEmbeddingSize / kLaneCount);
  std::array<float, kEmbeddingSize> expected{};
  for (int row = 0; row < kEmbeddingSize; ++row) {
    for (int chunk = 0; chunk < kChunkCount; ++chunk) {
      const auto weights = fixtures::make_random_array<QuantizedEmbedding>(generator, 127);
      matrix[row / kLaneCount * kChunkCount + chunk].set_lane(row % kLaneCount, weights, row);
      expected[row] += static_cast<float>(compute_dot_product(weights, vector[chunk]));
    }
  }
  for_each_simd_target([&] {
    std::array<float, kEmbeddingSize> actual{};
    project_vector(vector.data(), kChunkCount, matrix.data(), actual);
    CHECK(actual == expected);
  });
}

}  // namespace
}  // namespace foveate::kernels
