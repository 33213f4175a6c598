#include "score_fitting.hpp"

#include <pybind11/numpy.h>
#include <pybind11/stl.h>

#include <cstring>
#include <map>
#include <string>

#include "score/score_function.hpp"
#include "util/argument_checks.hpp"

namespace foveate::bindings {
namespace {

using ScoreWeights = std::map<std::string, double>;
using EvidenceRows = pybind11::array_t<float, pybind11::array::c_style | pybind11::array::forcecast>;

ScoreWeights get_score_parameters() {
  ScoreWeights weights;
  ScoreParameters{}.for_each_field([&weights](const char* name, auto value) { weights[name] = value; });
  return weights;
}

/// Each row has the values of one Candidate.evidence, in order. `weights` overrides the defaults.
pybind11::array_t<float> compute_scores(const EvidenceRows& rows, const ScoreWeights& weights) {
  constexpr pybind11::ssize_t kFieldCount = sizeof(Evidence) / sizeof(float);
  require(rows.ndim() == 2 && rows.shape(1) == kFieldCount, "rows must have ", kFieldCount, " columns");
  ScoreParameters parameters;
  parameters.for_each_field([&weights](const char* name, auto& field) {
    if (const auto weight = weights.find(name); weight != weights.end())
      field = static_cast<std::remove_reference_t<decltype(field)>>(weight->second);
  });
  pybind11::array_t<float> scores(rows.shape(0));
  for (pybind11::ssize_t i = 0; i < rows.shape(0); ++i) {
    Evidence evidence;
    std::memcpy(static_cast<void*>(&evidence), rows.data(i), sizeof evidence);
    *scores.mutable_data(i) = compute_score(evidence, parameters);
  }
  return scores;
}

}  // namespace

void bind_score_fitting(pybind11::module_& module) {
  module.def("get_score_parameters", &get_score_parameters).def("compute_scores", &compute_scores);
}

}  // namespace foveate::bindings
