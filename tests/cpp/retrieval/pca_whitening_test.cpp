#include "retrieval/pca_whitening.hpp"

#include <doctest.h>

#include <algorithm>

#include "support/descriptor_fixtures.hpp"

namespace foveate {
namespace {

using namespace descriptor_fixtures;

/// Returns `count` descriptors. Descriptor i is `centers[i % centers.size()]` plus noise of norm `noise_norm`.
std::vector<LogPolarDescriptor> make_descriptor_clusters(const std::vector<LogPolarDescriptor>& centers, int count,
                                                         double noise_norm, std::mt19937& generator) {
  std::vector<LogPolarDescriptor> descriptors(count);
  for (int i = 0; i < count; ++i) descriptors[i] = add_noise(centers[i % centers.size()], noise_norm, generator);
  return descriptors;
}

PcaWhitening train_whitening(const std::vector<LogPolarDescriptor>& descriptors) {
  std::vector<QuantizedDescriptor> quantized(descriptors.size());
  std::vector<const QuantizedDescriptor*> pointers(descriptors.size());
  for (std::size_t i = 0; i < descriptors.size(); ++i) {
    quantized[i] = quantize_descriptor(descriptors[i]);
    pointers[i] = &quantized[i];
  }
  FeatureMoments moments;
  while (moments.descriptor_count < pointers.size()) moments.add_next_batch(pointers);
  return PcaWhitening(moments);
}

/// Returns the mean cosine between `transform(descriptors[i])` and `transform(descriptors[i + index_offset])`.
template <class Transform>
double compute_mean_cosine(const std::vector<LogPolarDescriptor>& descriptors, std::size_t index_offset,
                           const Transform& transform) {
  double sum = 0;
  for (std::size_t i = 0; i + index_offset < descriptors.size(); ++i)
    sum += compute_cosine(transform(descriptors[i]), transform(descriptors[i + index_offset]));
  return sum / static_cast<double>(descriptors.size() - index_offset);
}

InvariantFeatures compute_raw_features(const LogPolarDescriptor& descriptor) {
  InvariantFeatures features;
  kernels::compute_invariant_features(descriptor, features);
  return features;
}

TEST_CASE("PcaWhitening computes deterministic, rotation-invariant embeddings of norm kEmbeddingNorm") {
  std::mt19937 generator(1);
  const auto descriptors = make_descriptor_clusters({LogPolarDescriptor{}}, 200, 1, generator);
  const PcaWhitening whitening = train_whitening(descriptors);
  const PcaWhitening retrained = train_whitening(descriptors);
  for (int i = 0; i < 20; ++i) {
    const QuantizedEmbedding embedding = whitening.compute_embedding(descriptors[i]);
    const double norm = std::sqrt(compute_dot_product(embedding, embedding));
    // Clipping a component to the int8 range shortens the embedding.
    const bool is_clipped =
        std::any_of(embedding.begin(), embedding.end(), [](std::int8_t value) { return std::abs(value) >= 127; });
    CHECK(norm < kEmbeddingNorm + 2);
    CHECK(norm > (is_clipped ? 0.9 * kEmbeddingNorm : kEmbeddingNorm - 2));
    CHECK(retrained.compute_embedding(descriptors[i]) == embedding);
    const LogPolarDescriptor rotated = rotate_descriptor(descriptors[i], 0.3F * static_cast<float>(i + 1));
    CHECK(compute_cosine(whitening.compute_embedding(rotated), embedding) > 0.99);
    CHECK(compute_cosine(whitening.compute_embedding(add_noise(descriptors[i], 0.2, generator)), embedding) > 0.9);
    CHECK(compute_cosine(whitening.compute_embedding(descriptors[i + 1]), embedding) < 0.5);
  }
}

TEST_CASE("PcaWhitening removes the mean of the training features") {
  std::mt19937 generator(2);
  const auto center = make_random_unit_vector<LogPolarDescriptor>(generator);
  const auto descriptors = make_descriptor_clusters({center}, 300, 0.3, generator);
  const PcaWhitening whitening = train_whitening(descriptors);
  const auto embed = [&](const LogPolarDescriptor& descriptor) { return whitening.compute_embedding(descriptor); };
  REQUIRE(compute_mean_cosine(descriptors, 1, compute_raw_features) > 0.8);
  CHECK(std::abs(compute_mean_cosine(descriptors, 1, embed)) < 0.05);
}

TEST_CASE("PcaWhitening attenuates a dominant principal component") {
  std::mt19937 generator(3);
  const std::vector centers{make_random_unit_vector<LogPolarDescriptor>(generator),
                            make_random_unit_vector<LogPolarDescriptor>(generator)};
  const auto descriptors = make_descriptor_clusters(centers, 300, 0.4, generator);
  const PcaWhitening whitening = train_whitening(descriptors);
  const auto embed = [&](const LogPolarDescriptor& descriptor) { return whitening.compute_embedding(descriptor); };
  // Descriptors 2 apart share a cluster, so their mean cosine is the fraction of the variance between the clusters.
  const auto center_features = [&](const LogPolarDescriptor& descriptor) {
    InvariantFeatures features = compute_raw_features(descriptor);
    for (const LogPolarDescriptor& center : centers) {
      const InvariantFeatures center_values = compute_raw_features(center);
      for (std::size_t i = 0; i < features.size(); ++i) features[i] -= center_values[i] / 2;
    }
    return features;
  };
  REQUIRE(compute_mean_cosine(descriptors, 2, center_features) > 0.55);
  const double whitened_cosine = compute_mean_cosine(descriptors, 2, embed);
  CHECK(whitened_cosine > 0.05);
  CHECK(whitened_cosine < 0.35);
}

TEST_CASE("PcaWhitening trained on one descriptor does not center it to zero") {
  std::mt19937 generator(4);
  const auto descriptor = make_random_unit_vector<LogPolarDescriptor>(generator);
  const PcaWhitening whitening = train_whitening({descriptor});
  CHECK(compute_cosine(whitening.compute_embedding(descriptor),
                       whitening.compute_embedding(add_noise(descriptor, 0.02, generator))) > 0.9);
}

}  // namespace
}  // namespace foveate
