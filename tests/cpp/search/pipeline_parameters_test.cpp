#include "search/pipeline_parameters.hpp"

#include <doctest.h>

#include <stdexcept>
#include <string>

#include "support/parameter_checks.hpp"

namespace foveate {
namespace {

TEST_CASE("for_each_field visits every proposal, selection and search parameter") {
  check_field_visitor<ProposalParameters>();
  check_field_visitor<SelectionParameters>();
  check_field_visitor<SearchParameters>();
}

TEST_CASE("parse_pipeline_parameters overrides the named fields only") {
  const PipelineParameters parameters = parse_pipeline_parameters(
      "proposal.max_batch_size=8, selection.orientation_weight = -1.5,search.max_anisotropy=3e0,"
      "refinement.damping=0.5,score.color_distance=2,proposal.max_batch_size=9,");
  CHECK(parameters.proposal.max_batch_size == 9);
  CHECK(parameters.selection.weights.orientation_weight == -1.5F);
  CHECK(parameters.search.max_anisotropy == 3);
  CHECK(parameters.refinement.damping == 0.5F);
  CHECK(parameters.score.color_distance == 2);
  CHECK(parameters.proposal.budget_cell_size == ProposalParameters{}.budget_cell_size);
  CHECK(parse_pipeline_parameters("").proposal.max_batch_size == ProposalParameters{}.max_batch_size);
}

TEST_CASE("every parameter can be set by its name") {
  PipelineParameters{}.for_each_field([](const std::string& overridden_name, const auto& /*field*/) {
    parse_pipeline_parameters(overridden_name + "=77").for_each_field([&](const std::string& name, const auto& field) {
      if ((field == 77) != (name == overridden_name)) FAIL(overridden_name, " and ", name);
    });
  });
}

TEST_CASE("parse_pipeline_parameters names the variable, the parameter and the invalid value") {
  const auto check_error = [](const char* overrides, const char* message_part) {
    CAPTURE(overrides);
    CHECK_THROWS_WITH_AS(parse_pipeline_parameters(overrides), doctest::Contains(message_part), std::invalid_argument);
  };
  check_error("proposal.max_batch_size", "FOVEATE_PARAMETERS contains 'proposal.max_batch_size', which has no '='");
  check_error("max_batch_size=1", "unknown parameter 'max_batch_size'; a name starts with proposal.");
  check_error("proposal.batch_size=1", "unknown parameter 'proposal.batch_size'; that step has proposal.");
  check_error("proposal.max_batch_size=1.5", "sets proposal.max_batch_size to '1.5'; it must be an integer from 1 to");
  check_error("proposal.max_batch_size=0", "an integer from 1 to");
  check_error("proposal.max_batch_size=99999999999", "an integer from 1 to");
  check_error("proposal.mismatch_query_count=-1", "an integer from 0 to");
  check_error("refinement.final_max_iterations=0", "an integer from 1 to");
  check_error("selection.fine_edge_radius=0", "a finite number above 0");
  for (const char* value : {"", "high", "0.5x", "1 2", "nan", "inf", "1e99"})
    check_error((std::string("selection.conflict_threshold=") + value).c_str(), "it must be a finite number");
}

}  // namespace
}  // namespace foveate
