#include "candidates/candidate_grid.hpp"

#include <doctest.h>

#include <algorithm>

#include "support/search_fixtures.hpp"

namespace foveate::synthetic {
namespace {

TEST_CASE("UniformGrid lists an item in each overlapped cell and clamps positions to the image") {
  UniformGrid grid(200, 100, 12.5);  // 4 x 2 cells of 50 pixels
  grid.insert_item(7, {55, 20}, 10);
  grid.insert_item(8, {900, 900}, 0);
  CHECK(grid.get_items(grid.find_cell({-30, 0})) == std::vector{7});
  CHECK(grid.get_items(grid.find_cell({99, 49})) == std::vector{7});
  CHECK(grid.get_items(grid.find_cell({100, 20})).empty());
  CHECK(grid.get_items(grid.find_cell({55, 50})).empty());
  CHECK(grid.get_items({3, 1}) == std::vector{8});
}

TEST_CASE("find_neighbors returns each overlapping candidate once") {
  SearchFixture fixture({{"hook", kHook}}, Scene{800, 400});
  fixture.insert_candidate(fixture.make_candidate(0, make_pose({150, 150}, 0, 2.5)));
  fixture.insert_candidate(fixture.make_candidate(0, make_pose({200, 190}, 0, 2.5)));
  fixture.insert_candidate(fixture.make_candidate(0, make_pose({140, 140}, 0, 0.5)));
  fixture.insert_candidate(fixture.make_candidate(0, make_pose({700, 300})));
  std::vector<int> neighbor_indices = fixture.candidates.find_neighbors(0);
  std::sort(neighbor_indices.begin(), neighbor_indices.end());
  CHECK(neighbor_indices == std::vector{1, 2});
  CHECK(fixture.candidates.find_neighbors(3).empty());
  CHECK(fixture.candidates.find_candidates_at({700, 300}) == std::vector{3});
  CHECK(fixture.candidates.find_candidates_at({500, 50}).empty());
}

TEST_CASE("candidates conflict if they share edges of the same polarity") {
  SearchFixture fixture({{"plate", kPlate}}, Scene{300, 200});
  const Candidate plate = fixture.make_candidate(0, make_pose({100, 100}));
  Candidate inverted_plate = plate;
  inverted_plate.state.polarity = ContrastPolarity::Inverted;
  const int plate_index = fixture.insert_candidate(plate);
  const auto conflicts_with_plate = [&](const Candidate& other) {
    return fixture.candidates.are_conflicting(plate_index, fixture.insert_candidate(other));
  };
  CHECK(fixture.candidates.compute_shared_edge_fraction(0, plate.state, plate_index) > 0.95F);
  CHECK(conflicts_with_plate(fixture.make_candidate(0, make_pose({100, 100}, 90))));
  CHECK_FALSE(conflicts_with_plate(inverted_plate));
  CHECK_FALSE(conflicts_with_plate(fixture.make_candidate(0, make_pose({140, 100}))));          // touching
  CHECK_FALSE(conflicts_with_plate(fixture.make_candidate(0, make_pose({120, 120}))));          // overlapping
  CHECK_FALSE(conflicts_with_plate(fixture.make_candidate(0, make_pose({100, 100}, 0, 0.5))));  // nested
}

TEST_CASE("only a confident conflicting candidate with a higher selection score dominates") {
  SearchFixture fixture({{"hook", kHook}}, Scene{300, 200});
  const Candidate hook = fixture.make_candidate(0, make_pose({100, 100}));
  const int index = fixture.insert_candidate(hook, 2);
  fixture.insert_candidate(hook, 1);
  fixture.insert_candidate(hook, 3, /*is_confident=*/false);
  fixture.insert_candidate(fixture.make_candidate(0, make_pose({100, 100}, 45, 2)), 4);
  CHECK_FALSE(fixture.candidates.is_candidate_dominated(index));
  fixture.insert_candidate(hook, 3);
  CHECK(fixture.candidates.is_candidate_dominated(index));

  std::vector<int> indices{0, 1, 2, 3, 4};
  fixture.candidates.sort_by_selection_score(indices);
  CHECK(indices == std::vector{3, 2, 4, 0, 1});
}

}  // namespace
}  // namespace foveate::synthetic
