#include "retrieval/descriptor_database.hpp"

#include <doctest.h>

#include <algorithm>
#include <tuple>

#include "support/descriptor_fixtures.hpp"
#include "util/deadline.hpp"

namespace foveate {
namespace {

using namespace descriptor_fixtures;

/// Returns lessons of 6 random descriptors each, which alternate between BrightBlob and DarkBlob.
std::vector<TrainingDescriptors> make_random_lessons(int lesson_count, unsigned seed) {
  std::mt19937 generator(seed);
  std::vector<TrainingDescriptors> lessons(lesson_count);
  for (TrainingDescriptors& lesson : lessons) {
    for (int i = 0; i < 6; ++i) {
      lesson.push_back({quantize_descriptor(make_random_unit_vector<LogPolarDescriptor>(generator)), 0, 0,
                        static_cast<float>(2 + i), i % 2 == 0 ? KeypointKind::BrightBlob : KeypointKind::DarkBlob});
    }
  }
  return lessons;
}

DescriptorDatabase build_database(const std::vector<TrainingDescriptors>& lessons, int lesson_count,
                                  const DescriptorDatabase* previous = nullptr) {
  std::vector<const TrainingDescriptors*> pointers(lesson_count);
  for (int i = 0; i < lesson_count; ++i) pointers[i] = &lessons[i];
  return DescriptorDatabaseBuilder(pointers, previous).build_database();
}

std::vector<DescriptorMatch> find_matches(const DescriptorDatabase& database, const LogPolarDescriptor& query,
                                          KeypointKind kind) {
  std::array<DescriptorMatch, DescriptorDatabase::kMaxMatchCount> matches;
  const int match_count = database.find_nearest(query, kind, matches);
  return {matches.begin(), matches.begin() + match_count};
}

/// Returns the results of querying `database` with every descriptor of `lessons`, in a comparable form.
auto query_all_descriptors(const DescriptorDatabase& database, const std::vector<TrainingDescriptors>& lessons) {
  std::vector<std::tuple<const TrainingDescriptor*, int, float>> results;
  for (const TrainingDescriptors& lesson : lessons) {
    for (const TrainingDescriptor& query : lesson) {
      for (const DescriptorMatch& match : find_matches(database, dequantize_descriptor(query.descriptor), query.kind))
        results.emplace_back(match.training_descriptor, match.lesson_index, match.cosine_similarity);
    }
  }
  return results;
}

TEST_CASE("DescriptorDatabase ranks the training descriptor of a rotated query first") {
  const auto lessons = make_random_lessons(9, 1);  // the last lesson is indexed but not part of the training set
  const DescriptorDatabase database = build_database(lessons, 9);
  for (int lesson_index = 0; lesson_index < 9; ++lesson_index) {
    for (const TrainingDescriptor& expected : lessons[lesson_index]) {
      const auto matches =
          find_matches(database, rotate_descriptor(dequantize_descriptor(expected.descriptor), 1.1F), expected.kind);
      REQUIRE(matches.size() > 1);
      CHECK(matches[0].training_descriptor == &expected);
      CHECK(matches[0].lesson_index == lesson_index);
      CHECK(matches[0].scale == expected.scale);
      CHECK(matches[0].cosine_similarity > 0.9);  // below 1 if a component of the embedding is clipped to int8
      CHECK(matches[0].cosine_similarity < 1.02);
      CHECK(std::is_sorted(matches.begin(), matches.end(),
                           [](const auto& a, const auto& b) { return a.cosine_similarity > b.cosine_similarity; }));
    }
  }
}

TEST_CASE("DescriptorDatabase searches only the partition of the query's kind") {
  const auto lessons = make_random_lessons(4, 2);
  const DescriptorDatabase database = build_database(lessons, 4);
  const LogPolarDescriptor bright_query = dequantize_descriptor(lessons[0][0].descriptor);
  const auto matches = find_matches(database, bright_query, KeypointKind::DarkBlob);
  CHECK(matches.size() == 12);
  for (const DescriptorMatch& match : matches) CHECK(match.training_descriptor->kind == KeypointKind::DarkBlob);
  CHECK(find_matches(database, bright_query, KeypointKind::EdgeEnergyBlob).empty());
}

TEST_CASE("DescriptorDatabase gives the same results whatever the previous database") {
  const auto lessons = make_random_lessons(9, 3);
  const auto other_lessons = make_random_lessons(8, 4);
  const auto expected = query_all_descriptors(build_database(lessons, 9), lessons);
  REQUIRE(expected.size() == 54 * 27);
  const auto check_with_previous = [&](const DescriptorDatabase& previous) {
    CHECK((query_all_descriptors(build_database(lessons, 9, &previous), lessons) == expected));
  };
  SUBCASE("a prefix with the same training set") { check_with_previous(build_database(lessons, 8)); }
  SUBCASE("a prefix with a smaller training set") { check_with_previous(build_database(lessons, 7)); }
  SUBCASE("other lessons") { check_with_previous(build_database(other_lessons, 8)); }
}

TEST_CASE("DescriptorDatabaseBuilder gives the same database if it is canceled after every step") {
  const auto lessons = make_random_lessons(520, 6);  // enough for k-means
  std::vector<const TrainingDescriptors*> pointers;
  pointers.reserve(lessons.size());
  for (const TrainingDescriptors& lesson : lessons) pointers.push_back(&lesson);
  DescriptorDatabaseBuilder builder(pointers, nullptr);
  std::optional<DescriptorDatabase> database;
  int cancellation_count = 0;
  while (!database && cancellation_count < 1000) {
    const Deadline expired(0, {});
    try {
      database = builder.build_database();
    } catch (const TimeoutError&) {
      ++cancellation_count;
    }
  }
  REQUIRE(database);
  CHECK(cancellation_count > 20);
  CHECK((query_all_descriptors(*database, lessons) == query_all_descriptors(build_database(lessons, 520), lessons)));
}

TEST_CASE("DescriptorDatabase ignores a previous database with more lessons") {
  const auto lessons = make_random_lessons(9, 5);
  const DescriptorDatabase previous = build_database(lessons, 9);
  CHECK((query_all_descriptors(build_database(lessons, 8, &previous), lessons) ==
         query_all_descriptors(build_database(lessons, 8), lessons)));
}

}  // namespace
}  // namespace foveate
