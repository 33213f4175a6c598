#include <pybind11/pybind11.h>

#include "array_conversion.hpp"
#include "calibration.hpp"
#include "checks.hpp"
#include "classic.hpp"
#include "inspection.hpp"
#include "locate.hpp"
#include "options.hpp"
#include "picking.hpp"
#include "recognizer.hpp"
#include "recognizer_editing.hpp"
#include "recognizer_io.hpp"
#include "score_fitting.hpp"

PYBIND11_MODULE(_core, module) {
  module.doc() = "The C++ core of foveate. Private: use the names that the package foveate exports.";
  module.attr("VERSION") = FOVEATE_VERSION;
  foveate::bindings::bind_image_utilities(module);
  foveate::bindings::bind_classic_systems(module);
  foveate::bindings::bind_calibration(module);
  foveate::bindings::bind_options(module);
  foveate::bindings::bind_recognizer(module);
  foveate::bindings::bind_recognizer_editing(module);
  foveate::bindings::bind_recognizer_io(module);
  foveate::bindings::bind_score_fitting(module);
  foveate::bindings::bind_inspection(module);
  foveate::bindings::bind_checks(module);
  foveate::bindings::bind_picking(module);
  foveate::bindings::bind_locate(module);
}
