#include "search/image_search.hpp"

#include <utility>

#include "search/channel_search.hpp"
#include "search/match_filters.hpp"
#include "search/occlusion.hpp"
#include "search/plane_rectification.hpp"
#include "search/projective_refit.hpp"
#include "util/argument_checks.hpp"
#include "util/deadline.hpp"

namespace foveate {

std::vector<Match> run_pipeline(const LessonSnapshot& snapshot, const ImageView& image, const FindOptions& options,
                                SearchMode mode, int default_thread_count) {
  require(options.fit <= Fit::Homography, "fit is ", static_cast<int>(options.fit),
          "; pass Fit::Similarity, Fit::Affine or Fit::Homography");
  require(options.search <= SearchStrategy::Exhaustive, "search is ", static_cast<int>(options.search),
          "; pass SearchStrategy::Auto, SearchStrategy::Fast or SearchStrategy::Exhaustive");
  check_limits(options.limits);
  if (mode == SearchMode::BestMatch && has_match_filters(snapshot.compute_search_requirements(options.limits))) {
    // The match at which that mode stops may fail a filter that another one passes.
    FindOptions single_match_options = options;
    single_match_options.max_matches = std::min<std::size_t>(options.max_matches.value_or(1), 1);
    return run_pipeline(snapshot, image, single_match_options, SearchMode::AllMatches, default_thread_count);
  }
  const Deadline deadline(options.timeout, options.heartbeat);
  const auto search_image = [&](const LessonSnapshot& lessons, const ImageView& searched_image,
                                const FindOptions& search_options) {
    return options.fit == Fit::Similarity
               ? find_matches(lessons, searched_image, search_options, mode, default_thread_count)
               : find_and_refit_matches(lessons, searched_image, search_options, mode, default_thread_count);
  };
  if (!options.plane) return add_occlusions(snapshot, image, search_image(snapshot, image, options));
  const PlaneRectifier rectifier(snapshot, image, options, default_thread_count);
  std::vector<Match> matches = search_image(rectifier.get_snapshot(), rectifier.get_image(), rectifier.get_options());
  return add_occlusions(snapshot, image, rectifier.map_to_source_image(std::move(matches)));
}

}  // namespace foveate
