#include "locate.hpp"

#include "array_conversion.hpp"
#include "foveate/locate.hpp"
#include "gil.hpp"
#include "match_conversion.hpp"

namespace py = pybind11;

namespace foveate::bindings {
namespace {

/// Returns the tuples of all matches, or of the best one. `channel_order` applies to the arrays without one.
py::list locate_matches(const py::array& template_array, const py::array& image_array, FindOptions options,
                        int thread_count, std::optional<ChannelOrder> channel_order, bool is_best_only) {
  ImageView template_image = to_image_view(template_array, "template");
  ImageView image = to_image_view(image_array, "image");
  for (ImageView* view : {&template_image, &image}) {
    if (!view->channel_order) view->channel_order = channel_order;
  }
  options.heartbeat = make_heartbeat();
  options.threads = thread_count;
  py::list matches;
  if (!is_best_only) {
    for (const Match& match : call_without_gil([&] { return locate_instances(template_image, image, options); }))
      matches.append(to_match_tuple(match));
  } else if (const auto match = call_without_gil([&] { return locate_template(template_image, image, options); })) {
    matches.append(to_match_tuple(*match));
  }
  return matches;
}

}  // namespace

void bind_locate(py::module_& module) { module.def("locate", locate_matches); }

}  // namespace foveate::bindings
