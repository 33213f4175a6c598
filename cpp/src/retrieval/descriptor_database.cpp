#include "retrieval/descriptor_database.hpp"

#include <algorithm>
#include <utility>

#include "util/deadline.hpp"
#include "util/subsample.hpp"

namespace foveate {
namespace {

constexpr std::size_t kMaxWhiteningSampleCount = 3000;
constexpr std::size_t kMaxClusteringSampleCount = 40'000;
constexpr std::size_t kEmbeddingsPerStep = 512;  // about 1 ms between two cancellation checks

/// Returns the number of leading lessons on which the whitening and the centroids are trained: `lesson_count` rounded
/// down to 3 significant bits. It grows in steps of at most 25%, so adding a lesson seldom causes retraining, and it
/// depends only on `lesson_count`, so the database is the same whether it is built incrementally or at once.
std::size_t get_training_lesson_count(std::size_t lesson_count) {
  std::size_t step = 1;
  while (lesson_count / step >= 8) step *= 2;
  return lesson_count / step * step;
}

}  // namespace

void DescriptorDatabase::append_entries(std::size_t first_lesson_index) {
  for (std::size_t lesson_index = first_lesson_index; lesson_index < lessons_.size(); ++lesson_index) {
    for (const TrainingDescriptor& training : *lessons_[lesson_index])
      entries_.push_back({&training, static_cast<int>(lesson_index), training.scale, 0});
  }
}

int DescriptorDatabase::find_nearest(const LogPolarDescriptor& query, KeypointKind kind,
                                     std::array<DescriptorMatch, kMaxMatchCount>& matches) const {
  int match_count = 0;
  for (const auto [id, dot_product] :
       indexes_[static_cast<int>(kind)].find_nearest(whitening_->compute_embedding(query))) {
    if (id < 0) break;
    matches[match_count] = entries_[id];
    matches[match_count++].cosine_similarity = static_cast<float>(dot_product) / square(kEmbeddingNorm);
  }
  return match_count;
}

DescriptorDatabaseBuilder::DescriptorDatabaseBuilder(std::vector<const TrainingDescriptors*> lessons,
                                                     const DescriptorDatabase* previous) {
  if (previous != nullptr && previous->lessons_.size() <= lessons.size() &&
      get_training_lesson_count(previous->lessons_.size()) == get_training_lesson_count(lessons.size()) &&
      std::equal(previous->lessons_.begin(), previous->lessons_.end(), lessons.begin())) {
    database_ = *previous;
    trained_index_count_ = kKeypointKindCount;
    indexed_entry_count_ = database_.entries_.size();
  }
  const std::size_t indexed_lesson_count = database_.lessons_.size();
  database_.lessons_ = std::move(lessons);
  database_.append_entries(indexed_lesson_count);
}

DescriptorDatabase DescriptorDatabaseBuilder::build_database() {
  if (!database_.whitening_) {
    const std::vector<const QuantizedDescriptor*> sample =
        subsample_evenly(collect_training_descriptors(std::nullopt), kMaxWhiteningSampleCount);
    while (feature_moments_.add_next_batch(sample)) check_cancellation();
    database_.whitening_ = std::make_shared<PcaWhitening>(feature_moments_);
    check_cancellation();
  }
  for (; trained_index_count_ < kKeypointKindCount; ++trained_index_count_)
    train_index(static_cast<KeypointKind>(trained_index_count_));
  while (indexed_entry_count_ < database_.entries_.size()) {
    const TrainingDescriptor& training = *database_.entries_[indexed_entry_count_].training_descriptor;
    database_.indexes_[static_cast<int>(training.kind)].add_embedding(
        database_.whitening_->compute_embedding(dequantize_descriptor(training.descriptor)),
        static_cast<int>(indexed_entry_count_));
    if (++indexed_entry_count_ % kEmbeddingsPerStep == 0) check_cancellation();
  }
  return std::move(database_);
}

std::vector<const QuantizedDescriptor*> DescriptorDatabaseBuilder::collect_training_descriptors(
    std::optional<KeypointKind> kind) const {
  std::vector<const QuantizedDescriptor*> descriptors;
  const std::size_t lesson_count = get_training_lesson_count(database_.lessons_.size());
  for (std::size_t lesson_index = 0; lesson_index < lesson_count; ++lesson_index) {
    for (const TrainingDescriptor& training : *database_.lessons_[lesson_index]) {
      if (!kind || training.kind == *kind) descriptors.push_back(&training.descriptor);
    }
  }
  return descriptors;
}

void DescriptorDatabaseBuilder::train_index(KeypointKind kind) {
  const std::vector<const QuantizedDescriptor*> descriptors = collect_training_descriptors(kind);
  const std::vector<const QuantizedDescriptor*> sample = subsample_evenly(descriptors, kMaxClusteringSampleCount);
  while (training_sample_.size() < sample.size()) {
    training_sample_.push_back(
        database_.whitening_->compute_embedding(dequantize_descriptor(*sample[training_sample_.size()])));
    if (training_sample_.size() % kEmbeddingsPerStep == 0) check_cancellation();
  }
  InvertedFileIndex& index = database_.indexes_[static_cast<int>(kind)];
  if (k_means_iteration_count_ == 0)
    index = InvertedFileIndex(training_sample_, static_cast<int>(descriptors.size()), 0);
  while (k_means_iteration_count_ < InvertedFileIndex::kKMeansIterationCount) {
    index.refine_centroids(training_sample_);
    ++k_means_iteration_count_;
    check_cancellation();
  }
  training_sample_.clear();
  k_means_iteration_count_ = 0;
}

}  // namespace foveate
