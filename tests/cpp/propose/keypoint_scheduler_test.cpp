#include "propose/keypoint_scheduler.hpp"

#include <doctest.h>

#include "support/search_fixtures.hpp"

namespace foveate::synthetic {
namespace {

/// Charges `keypoint` to `budget` until its cell is exhausted, and returns the number of queries.
int exhaust_cell_budget(CellBudget& budget, const Keypoint& keypoint) {
  int query_count = 0;
  for (; budget.has_budget(keypoint); ++query_count) budget.charge_query(keypoint);
  return query_count;
}

/// Returns the indices into `keypoints` of every batch of `scheduler`.
std::vector<std::vector<int>> list_batches(KeypointScheduler& scheduler, const std::vector<Keypoint>& keypoints) {
  std::vector<std::vector<int>> batches;
  while (true) {
    const std::vector<const Keypoint*>& batch = scheduler.schedule_batch();
    if (batch.empty()) return batches;
    batches.emplace_back();
    for (const Keypoint* keypoint : batch) batches.back().push_back(static_cast<int>(keypoint - keypoints.data()));
  }
}

TEST_CASE("CellBudget limits each cell separately and charges more for low contrast") {
  SearchFixture fixture({{"plate", kPlate}}, Scene{256, 128}.add_shape(kPlate, make_pose({60, 60})));
  fixture.parameters.proposal.free_query_count = 0;
  CellBudget budget(fixture.pyramid, 1, 8, fixture.parameters.proposal);  // cells of 64 pixels
  CHECK(exhaust_cell_budget(budget, make_keypoint(10, 10)) == 8);
  CHECK(exhaust_cell_budget(budget, make_keypoint(63, 63)) == 0);
  CHECK(exhaust_cell_budget(budget, make_keypoint(64, 10, 12)) == 3);  // each costs 0.2 * 165 / 12
  CHECK(exhaust_cell_budget(budget, make_keypoint(10, 64, 1)) == 2);   // each costs max_query_cost
  budget.refund_query(make_keypoint(10, 10));
  CHECK(exhaust_cell_budget(budget, make_keypoint(10, 10)) == 1);
}

TEST_CASE("CellBudget grants free_query_count queries once per level") {
  const SearchFixture fixture({{"plate", kPlate}}, Scene{256, 128}.add_shape(kPlate, make_pose({60, 60})));
  CellBudget budget(fixture.pyramid, 0, 8, fixture.parameters.proposal);
  CHECK(exhaust_cell_budget(budget, make_keypoint(10, 10)) == 100);
  CHECK(exhaust_cell_budget(budget, make_keypoint(100, 10)) == 8);
}

TEST_CASE("KeypointScheduler sizes batches by the image area and defers close keypoints") {
  SearchFixture fixture({{"plate", kPlate}}, Scene{512, 384});  // 3 queries per batch
  const std::vector<Keypoint> keypoints{make_keypoint(50, 50),  make_keypoint(60, 50),  make_keypoint(150, 50),
                                        make_keypoint(250, 50), make_keypoint(350, 50), make_keypoint(450, 50)};
  const auto schedule_all = [&] {
    KeypointScheduler scheduler(fixture.context, fixture.parameters.proposal, keypoints, 0, 1, fixture.suppression);
    return list_batches(scheduler, keypoints);
  };
  CHECK(schedule_all() == std::vector<std::vector<int>>{{0, 2, 3}, {1, 4, 5}});
  fixture.insert_candidate(fixture.make_candidate(0, make_pose({55, 50})));
  CHECK(schedule_all() == std::vector<std::vector<int>>{{2, 3, 4}, {5}});
}

TEST_CASE("KeypointScheduler skips keypoints beyond the cell budget unless their queries are refunded") {
  SearchFixture fixture({{"plate", kPlate}}, Scene{128, 128});
  ProposalParameters& parameters = fixture.parameters.proposal;
  parameters.free_query_count = 0;
  parameters.cell_neighbor_budget = 0;
  const std::vector<Keypoint> keypoints(20, make_keypoint(10, 10));
  const auto count_queries = [&](float budget_factor, bool is_refunded) {
    KeypointScheduler scheduler(fixture.context, parameters, keypoints, 0, budget_factor, fixture.suppression);
    int query_count = 0;
    for (; !scheduler.schedule_batch().empty(); ++query_count) {
      if (is_refunded) scheduler.refund_budget(0);
    }
    return query_count;
  };
  CHECK(count_queries(1, false) == 6);
  CHECK(count_queries(0.5F, false) == 3);
  CHECK(count_queries(1, true) == 20);
}

}  // namespace
}  // namespace foveate::synthetic
