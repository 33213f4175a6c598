// Conversion between NumPy arrays and the core's image types.
#pragma once

#include <pybind11/numpy.h>

#include "foveate/image.hpp"

namespace foveate::bindings {

/// Returns a view of the memory of `array`, without a copy. `parameter_name` is for error messages. Only an
/// instance of the Python class RgbArray has a channel order.
ImageView to_image_view(const pybind11::array& array, const char* parameter_name);

/// Returns an array that owns the pixels of `image`, of shape (height, width) or (height, width, channels).
pybind11::array_t<float> to_array(Image image);

/// Returns a copy of the pixels of `image`, with the dtype of `image.type`.
pybind11::array copy_to_array(const ImageView& image);

/// Binds what the Python readers and renderers need from the core: the image size limits and alpha compositing.
void bind_image_utilities(pybind11::module_& module);

}  // namespace foveate::bindings
