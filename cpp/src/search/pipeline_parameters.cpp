#include "search/pipeline_parameters.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <locale>
#include <sstream>
#include <type_traits>

#include "util/argument_checks.hpp"

namespace foveate {
namespace {

constexpr const char* kParametersVariableName = "FOVEATE_PARAMETERS";

// An integer parameter lies between 0 and this, so that sums and shifts of it do not overflow.
constexpr int kMaxIntegerParameter = 1'000'000;

// A parameter whose name has one of these suffixes is a divisor, a size or a required loop count, and must exceed 0.
constexpr std::array<std::string_view, 10> kPositiveParameterSuffixes{
    "_block_count", "_max_iterations", "_per_batch_query", "_per_thread",         "_radii", "_radius",
    "_sigma",       "_size",           "_stride",          ".rotation_step_count"};

bool must_be_positive(std::string_view name) {
  return std::any_of(kPositiveParameterSuffixes.begin(), kPositiveParameterSuffixes.end(), [name](auto suffix) {
    return name.size() >= suffix.size() && name.substr(name.size() - suffix.size()) == suffix;
  });
}

std::string trim_whitespace(const std::string& text) {
  constexpr const char* kWhitespace = " \t\r\n";
  const std::size_t first = text.find_first_not_of(kWhitespace);
  return first == std::string::npos ? "" : text.substr(first, text.find_last_not_of(kWhitespace) - first + 1);
}

template <class Number>
void parse_parameter_value(const std::string& name, const std::string& text, Number& field) {
  std::istringstream stream(text);
  stream.imbue(std::locale::classic());
  Number value{};
  stream >> value;
  const bool is_number = !stream.fail() && stream.eof();
  if constexpr (std::is_integral_v<Number>) {
    const int min_value = must_be_positive(name) ? 1 : 0;
    require(is_number && value >= min_value && value <= kMaxIntegerParameter, kParametersVariableName, " sets ", name,
            " to '", text, "'; it must be an integer from ", min_value, " to ", kMaxIntegerParameter);
  } else {
    require(is_number && std::isfinite(value) && (value > 0 || !must_be_positive(name)), kParametersVariableName,
            " sets ", name, " to '", text, "'; it must be a finite number", must_be_positive(name) ? " above 0" : "");
  }
  field = value;
}

void apply_parameter_override(const std::string& assignment, PipelineParameters& parameters) {
  const std::size_t separator = assignment.find('=');
  require(separator != std::string::npos, kParametersVariableName, " contains '", assignment,
          "', which has no '='; write step.name=value, and separate several with commas");
  const std::string name = trim_whitespace(assignment.substr(0, separator));
  const std::string step_prefix = name.substr(0, name.find('.')) + '.';
  std::string step_field_names;
  bool is_known = false;
  parameters.for_each_field([&](const std::string& field_name, auto& field) {
    if (field_name.compare(0, step_prefix.size(), step_prefix) != 0) return;
    step_field_names += (step_field_names.empty() ? "" : ", ") + field_name;
    if (field_name != name) return;
    parse_parameter_value(name, trim_whitespace(assignment.substr(separator + 1)), field);
    is_known = true;
  });
  require(is_known, kParametersVariableName, " names the unknown parameter '", name, "'; ",
          step_field_names.empty() ? "a name starts with proposal., refinement., score., selection. or search."
                                   : "that step has " + step_field_names);
}

}  // namespace

PipelineParameters parse_pipeline_parameters(const std::string& overrides) {
  PipelineParameters parameters;
  std::istringstream stream(overrides);
  for (std::string item; std::getline(stream, item, ',');) {
    const std::string assignment = trim_whitespace(item);
    if (!assignment.empty()) apply_parameter_override(assignment, parameters);
  }
  return parameters;
}

const PipelineParameters& get_pipeline_parameters() {
  static const PipelineParameters parameters = [] {
    // NOLINTNEXTLINE(concurrency-mt-unsafe): the library never modifies the environment
    const char* overrides = std::getenv(kParametersVariableName);
    return parse_pipeline_parameters(overrides == nullptr ? "" : overrides);
  }();
  return parameters;
}

const PipelineParameters& get_distortion_parameters() {
  static const PipelineParameters parameters = [] {
    PipelineParameters relaxed = get_pipeline_parameters();
    for (float* threshold :
         {&relaxed.proposal.min_descriptor_correlation, &relaxed.proposal.min_gradient_similarity,
          &relaxed.refinement.first_stage_min_coverage, &relaxed.refinement.second_stage_min_coverage}) {
      *threshold /= relaxed.search.distortion_relaxation;
    }
    // The score of a similarity says little about a distorted object, so its missing edges rank it instead.
    relaxed.selection.weights.cost_weight = 0;
    relaxed.selection.weights.missing_weight *= 3;
    return relaxed;
  }();
  return parameters;
}

}  // namespace foveate
