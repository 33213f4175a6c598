#include "serialization/model_file.hpp"

#include <doctest.h>

#include "serialization/model_cache.hpp"
#include "support/model_file_fixtures.hpp"

namespace foveate {
namespace {

using namespace model_file_fixtures;

std::vector<Affine> find_match_matrices(const Recognizer& recognizer, const synthetic::Scene& scene) {
  std::vector<Affine> matrices;
  for (const Match& match : recognizer.find(scene.get_view())) matrices.push_back(match.matrix);
  return matrices;
}

TEST_CASE("a model file loads from its cache and serializes to the same bytes") {
  const std::string file = make_model_bytes();
  CHECK(read_model_bytes(file).is_from_cache);
  CHECK((Recognizer::from_bytes(file).to_bytes() == file));
  CHECK((make_model_bytes() == file));
}

TEST_CASE("a cached database of 80 lessons gives the original's matches, also after another lesson is added") {
  Recognizer original(1);
  for (int i = 0; i < 80; ++i) synthetic::teach_shape(original, "lever", synthetic::kLever, 0.5 + 0.005 * i);
  const std::string file = original.to_bytes();
  CHECK(read_model_bytes(file).is_from_cache);
  Recognizer loaded = Recognizer::from_bytes(file);
  const auto scene = synthetic::Scene{200, 100}
                         .add_shape(synthetic::kHook, synthetic::make_pose({50, 50}, 70))
                         .add_shape(synthetic::kLever, synthetic::make_pose({140, 50}, -20));
  CHECK(find_match_matrices(loaded, scene) == find_match_matrices(original, scene));
  for (Recognizer* recognizer : {&original, &loaded}) synthetic::teach_shape(*recognizer, "hook", synthetic::kHook);
  CHECK(find_match_matrices(loaded, scene).size() == 2);
  CHECK(find_match_matrices(loaded, scene) == find_match_matrices(original, scene));
}

TEST_CASE("a cache with a different source hash is ignored, and retraining on 2 threads gives the same bytes") {
  const std::string file = make_model_bytes();
  std::string stale_file = file;
  stale_file[stale_file.find(source_hash())] = '!';
  update_size_and_checksum(stale_file.data(), stale_file.size());
  CHECK_FALSE(read_model_bytes(stale_file).is_from_cache);
  CHECK((Recognizer::from_bytes(stale_file, {2, {}}).to_bytes() == file));
}

TEST_CASE("a cache is ignored if an orientation descriptor has a norm above 1") {
  std::string file = make_model_bytes();
  const OrientationDescriptor descriptor =
      read_model_bytes(file).registry.get_entries()[0].model->get_polarity_invariant_data().orientation_descriptor;
  const std::size_t offset = file.find(std::string(reinterpret_cast<const char*>(&descriptor), sizeof descriptor));
  REQUIRE(offset != std::string::npos);
  const float invalid_component = 2;
  std::memcpy(&file[offset], &invalid_component, sizeof invalid_component);
  update_size_and_checksum(file.data(), file.size());
  CHECK_FALSE(read_model_bytes(file).is_from_cache);
}

TEST_CASE("a model file with a flipped bit or a truncation at any offset is rejected") {
  const std::string file = make_model_bytes();
  for (std::size_t offset = 0; offset < file.size(); offset += 1 + offset / 8) {
    std::string corrupted = file;
    corrupted[offset] ^= 4;
    CHECK_THROWS_AS(Recognizer::from_bytes(corrupted), std::invalid_argument);
    CHECK_THROWS_AS(Recognizer::from_bytes(file.substr(0, offset)), std::invalid_argument);
  }
}

TEST_CASE("an extreme value in any field of a file with a correct checksum is rejected or safe to search with") {
  const std::string file = make_model_bytes();
  int accepted_count = 0;
  int rejected_count = 0;
  const auto load_with_value = [&](std::size_t offset, auto value) {
    std::string corrupted = file;
    std::memcpy(&corrupted[offset], &value, sizeof value);
    update_size_and_checksum(corrupted.data(), corrupted.size());
    ++(load_and_search(corrupted) ? accepted_count : rejected_count);
  };
  // In an integer field, their bit patterns are zero, large or negative.
  const std::array<double, 5> extreme_values{0, 0.0011, 9e6, -9e6, std::nan("")};
  std::size_t field_count = 0;
  for (const Field field : list_fields(file)) {
    const double value = extreme_values[field_count++ % extreme_values.size()];
    if (field.size == 1) {
      load_with_value(field.offset, static_cast<std::uint8_t>(field_count % 4));
    } else if (field.size == sizeof(double)) {
      load_with_value(field.offset, value);
    } else {
      load_with_value(field.offset, static_cast<float>(value));
    }
  }
  CHECK(accepted_count > 20);
  CHECK(rejected_count > 20);
}

}  // namespace
}  // namespace foveate
