#include "retrieval/inverted_file_index.hpp"

#include <doctest.h>

#include <algorithm>

#include "support/descriptor_fixtures.hpp"

namespace foveate {
namespace {

using namespace descriptor_fixtures;

using UnitEmbedding = std::array<float, kernels::kEmbeddingSize>;
constexpr int kNeighborSlotCount = std::tuple_size_v<Neighbors>;

QuantizedEmbedding quantize_embedding(const UnitEmbedding& unit) {
  QuantizedEmbedding embedding;
  std::transform(unit.begin(), unit.end(), embedding.begin(),
                 [](float value) { return static_cast<std::int8_t>(std::lround(kEmbeddingNorm * value)); });
  return embedding;
}

std::vector<QuantizedEmbedding> make_random_embeddings(int count, std::mt19937& generator) {
  std::vector<QuantizedEmbedding> embeddings(count);
  for (QuantizedEmbedding& embedding : embeddings)
    embedding = quantize_embedding(make_random_unit_vector<UnitEmbedding>(generator));
  return embeddings;
}

int count_neighbors(const Neighbors& neighbors) {
  return static_cast<int>(
      std::count_if(neighbors.begin(), neighbors.end(), [](const auto& neighbor) { return neighbor.id >= 0; }));
}

TEST_CASE("an empty InvertedFileIndex returns no neighbors") {
  std::mt19937 generator(1);
  const auto embeddings = make_random_embeddings(100, generator);
  CHECK(count_neighbors(InvertedFileIndex().find_nearest(embeddings[0])) == 0);
  CHECK(count_neighbors(InvertedFileIndex({}, 4000).find_nearest(embeddings[0])) == 0);
  CHECK(count_neighbors(InvertedFileIndex(embeddings, 4000).find_nearest(embeddings[0])) == 0);
}

TEST_CASE("a small InvertedFileIndex returns every embedding with its exact dot product, in descending order") {
  constexpr int kCount = kNeighborSlotCount - 3;
  std::mt19937 generator(2);
  const auto embeddings = make_random_embeddings(kCount, generator);
  const QuantizedEmbedding query = make_random_embeddings(1, generator)[0];
  InvertedFileIndex index(embeddings, kCount);
  std::vector<double> expected_products;
  for (int i = 0; i < kCount; ++i) {
    index.add_embedding(embeddings[i], 100 + i);
    expected_products.push_back(compute_dot_product(query, embeddings[i]));
  }
  std::sort(expected_products.rbegin(), expected_products.rend());
  const Neighbors neighbors = index.find_nearest(query);
  REQUIRE(count_neighbors(neighbors) == kCount);
  for (int rank = 0; rank < kCount; ++rank) {
    CHECK(neighbors[rank].dot_product == expected_products[rank]);
    CHECK(compute_dot_product(query, embeddings.at(neighbors[rank].id - 100)) == expected_products[rank]);
  }
}

TEST_CASE("a clustered InvertedFileIndex finds each stored embedding, and most noisy copies") {
  constexpr int kCount = 3000;
  std::mt19937 generator(3);
  std::vector<UnitEmbedding> unit_embeddings(kCount);
  std::vector<QuantizedEmbedding> embeddings(kCount);
  for (int i = 0; i < kCount; ++i) {
    unit_embeddings[i] = make_random_unit_vector<UnitEmbedding>(generator);
    embeddings[i] = quantize_embedding(unit_embeddings[i]);
  }
  InvertedFileIndex index(embeddings, kCount);
  for (int id = 0; id < kCount; ++id) index.add_embedding(embeddings[id], id);
  int exact_hit_count = 0;
  int noisy_hit_count = 0;
  for (int id = 0; id < kCount; ++id) {
    exact_hit_count += index.find_nearest(embeddings[id])[0].id == id ? 1 : 0;
    const QuantizedEmbedding noisy = quantize_embedding(add_noise(unit_embeddings[id], 0.4, generator));
    noisy_hit_count += index.find_nearest(noisy)[0].id == id ? 1 : 0;
  }
  CHECK(exact_hit_count == kCount);
  CHECK(noisy_hit_count > 0.97 * kCount);
  CHECK(index.is_valid(kCount));
}

TEST_CASE("InvertedFileIndex scans only some of its lists from an expected_count of 1500") {
  std::mt19937 generator(4);
  const auto embeddings = make_random_embeddings(1500, generator);
  const auto count_scanned = [&](int expected_count) {
    InvertedFileIndex index(embeddings, expected_count);
    for (int id = 0; id < kNeighborSlotCount; ++id) index.add_embedding(embeddings[id], id);
    const Neighbors neighbors = index.find_nearest(embeddings[0]);
    CHECK(neighbors[0].id == 0);
    return count_neighbors(neighbors);
  };
  CHECK(count_scanned(1499) == kNeighborSlotCount);
  CHECK(count_scanned(1500) < kNeighborSlotCount / 2);
}

TEST_CASE("InvertedFileIndex bounds the scan of a list of equal embeddings") {
  std::mt19937 generator(5);
  const QuantizedEmbedding embedding = make_random_embeddings(1, generator)[0];
  InvertedFileIndex index;
  for (int id = 0; id < 20'000; ++id) index.add_embedding(embedding, id);
  for (const auto [id, dot_product] : index.find_nearest(embedding)) {
    CHECK(id >= 0);
    CHECK(id < 1024 * kLaneCount);
    CHECK(dot_product == compute_dot_product(embedding, embedding));
  }
}

TEST_CASE("InvertedFileIndex::is_valid rejects an id outside the range 0 to id_count - 1") {
  InvertedFileIndex index;
  CHECK(index.is_valid(0));
  index.add_embedding({}, 7);
  CHECK(index.is_valid(8));
  CHECK_FALSE(index.is_valid(7));
  index.add_embedding({}, -1);
  CHECK_FALSE(index.is_valid(8));
}

}  // namespace
}  // namespace foveate
