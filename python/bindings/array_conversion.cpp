#include "array_conversion.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "gil.hpp"
#include "image/alpha_compositing.hpp"

namespace py = pybind11;

namespace foveate::bindings {
namespace {

PixelType to_pixel_type(const py::dtype& dtype, const char* parameter_name) {
  const bool is_native_byte_order = dtype.byteorder() == '=' || dtype.byteorder() == '|';
  const py::ssize_t item_size = dtype.itemsize();
  if (is_native_byte_order && dtype.kind() == 'f' && (item_size == 4 || item_size == 8))
    return item_size == 4 ? PixelType::Float32 : PixelType::Float64;
  if (is_native_byte_order && (dtype.kind() == 'u' || dtype.kind() == 'b')) {
    return item_size == 1   ? PixelType::UInt8
           : item_size == 2 ? PixelType::UInt16
           : item_size == 4 ? PixelType::UInt32
                            : PixelType::UInt64;
  }
  if (is_native_byte_order && dtype.kind() == 'i') {
    return item_size == 1   ? PixelType::Int8
           : item_size == 2 ? PixelType::Int16
           : item_size == 4 ? PixelType::Int32
                            : PixelType::Int64;
  }
  throw py::type_error(std::string(parameter_name) + " has dtype " + std::string(py::str(dtype)) +
                       "; pass an array of booleans, integers or floats");
}

}  // namespace

ImageView to_image_view(const py::array& array, const char* parameter_name) {
  const PixelType type = to_pixel_type(array.dtype(), parameter_name);
  if (array.ndim() != 2 && array.ndim() != 3) {
    throw py::value_error(std::string(parameter_name) + " has shape " + std::string(py::str(array.attr("shape"))) +
                          "; pass (height, width) or (height, width, channels)");
  }
  const auto get_length = [&](int axis) {
    return static_cast<int>(std::min<py::ssize_t>(array.shape(axis), std::numeric_limits<int>::max()));
  };
  const bool has_channel_axis = array.ndim() == 3;
  return {array.data(),
          type,
          get_length(1),
          get_length(0),
          has_channel_axis ? get_length(2) : 1,
          array.strides(0),
          array.strides(1),
          has_channel_axis ? array.strides(2) : array.itemsize(),
          py::hasattr(py::type::handle_of(array), "is_rgb") ? std::optional{ChannelOrder::Rgb} : std::nullopt};
}

py::array_t<float> to_array(Image image) {
  std::vector<py::ssize_t> shape{image.height, image.width};
  if (image.channels > 1) shape.push_back(image.channels);
  auto pixels = std::make_unique<std::vector<float>>(std::move(image.pixels));
  const py::capsule owner(pixels.get(), [](void* pointer) { delete static_cast<std::vector<float>*>(pointer); });
  return py::array_t<float>(shape, pixels.release()->data(), owner);
}

py::array copy_to_array(const ImageView& image) {
  // NumPy's type codes, indexed by PixelType.
  constexpr std::array kTypeCodes{"u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8", "f4", "f8"};
  std::vector<py::ssize_t> shape{image.height, image.width, image.channels};
  std::vector<py::ssize_t> strides{image.row_stride, image.pixel_stride, image.channel_stride};
  shape.resize(image.channels > 1 ? 3 : 2);
  strides.resize(shape.size());
  return {py::dtype(kTypeCodes.at(static_cast<std::size_t>(image.type))), shape, strides, image.data};
}

void bind_image_utilities(py::module_& module) {
  module.attr("MAX_PIXEL_COUNT") = kMaxPixelCount;
  module.def("check_image_size", [](int width, int height, const char* parameter_name) {
    const std::uint8_t placeholder_pixel = 0;  // check_image needs a non-null pointer, but reads no pixel
    check_image(ImageView::of(&placeholder_pixel, width, height), parameter_name);
  });
  module.def("flatten_alpha", [](const py::array& image) {
    const ImageView view = to_image_view(image, "image");
    return to_array(call_without_gil([&] { return flatten_alpha(view, "image"); }));
  });
}

}  // namespace foveate::bindings
