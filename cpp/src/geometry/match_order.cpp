#include "foveate/match_order.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "geometry/projective_transform.hpp"
#include "util/argument_checks.hpp"

namespace foveate {
namespace {

using MatchIndexIterator = std::vector<std::size_t>::iterator;

template <class KeyGetter>
void sort_indices_by_key(MatchIndexIterator begin, MatchIndexIterator end, const KeyGetter& get_key) {
  std::stable_sort(begin, end, [&](std::size_t a, std::size_t b) { return get_key(a) < get_key(b); });
}

/// Groups `indices` into lines along the coordinate `major`, and sorts each line by `minor`.
void sort_indices_into_lines(const std::vector<Match>& matches, double Point::* major, double Point::* minor,
                             std::vector<std::size_t>& indices) {
  std::vector<Bounds> bounds(matches.size());
  for (const std::size_t i : indices) {
    for (const Point corner : matches[i].corners) bounds[i].include_point(corner);
  }
  const auto get_center = [&](std::size_t i) { return 0.5 * (bounds[i].low + bounds[i].high); };
  sort_indices_by_key(indices.begin(), indices.end(), [&](std::size_t i) { return get_center(i).*major; });
  for (auto begin = indices.begin(); begin != indices.end();) {
    const double limit = bounds[*begin].high.*major;
    const auto end =
        std::find_if(begin + 1, indices.end(), [&](std::size_t i) { return get_center(i).*major > limit; });
    sort_indices_by_key(begin, end, [&](std::size_t i) { return get_center(i).*minor; });
    begin = end;
  }
}

}  // namespace

std::vector<std::size_t> compute_match_order(const std::vector<Match>& matches, MatchOrder order) {
  require(order <= MatchOrder::Occlusion, "order is ", static_cast<int>(order), ", which is not a foveate::MatchOrder");
  std::vector<std::size_t> indices(matches.size());
  std::iota(indices.begin(), indices.end(), std::size_t{0});
  const auto sort_by_field = [&](double Match::* field, double sign) {
    sort_indices_by_key(indices.begin(), indices.end(), [&](std::size_t i) { return sign * (matches[i].*field); });
  };
  if (order == MatchOrder::Score) sort_by_field(&Match::score, -1);
  if (order == MatchOrder::X) sort_by_field(&Match::x, 1);
  if (order == MatchOrder::Y) sort_by_field(&Match::y, 1);
  if (order == MatchOrder::Rows) sort_indices_into_lines(matches, &Point::y, &Point::x, indices);
  if (order == MatchOrder::Columns) sort_indices_into_lines(matches, &Point::x, &Point::y, indices);
  if (order == MatchOrder::Occlusion) sort_by_field(&Match::occlusion, 1);
  return indices;
}

void sort_matches(std::vector<Match>& matches, MatchOrder order) {
  std::vector<Match> sorted;
  sorted.reserve(matches.size());
  for (const std::size_t index : compute_match_order(matches, order)) sorted.push_back(std::move(matches[index]));
  matches = std::move(sorted);
}

}  // namespace foveate
