#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <tuple>

#include "classic/peak_interpolation.hpp"
#include "foveate/attention.hpp"
#include "util/argument_checks.hpp"
#include "util/math.hpp"

namespace foveate {
namespace {

constexpr int kEulerStepsPerTimeUnit = 10;       // needed for stability under the global inhibition
constexpr double kExcitationRadiusInSigmas = 5;  // beyond it, the excitation is below 1e-5 of its peak
/// The height of a linear ramp that is added to the input. Without noise, nothing else breaks a tie between equal
/// peaks.
constexpr double kFieldTieBreakBias = 1e-4;

/// A cluster is the run of nodes around the most active one whose activity is at least this.
constexpr double kMinClusterNodeActivity = 0.05;
// A visit is a cluster whose total activity is at least kMinClusterMass, and kMinClusterMassFraction of the field's,
// and that remains on one peak for kMinVisitDuration units of time.
constexpr double kMinClusterMass = 2;
constexpr double kMinClusterMassFraction = 0.8;
constexpr int kMinVisitDuration = 3;

/// Integrates the field equation by Euler's method. It keeps references to `options` and `input`.
class FieldIntegrator {
 public:
  FieldIntegrator(const FieldOptions& options, const std::vector<double>& input)
      : options_(options),
        input_(input),
        potential_(input.size(), -options.threshold),
        slow_inhibition_(input.size()),
        activity_(input.size()),
        generator_(options.seed) {
    require(!input.empty() && std::all_of(input.begin(), input.end(), [](double x) { return std::isfinite(x); }),
            "input is empty or contains NaN or infinity; pass one finite number per node");
    const double radius =
        std::min(kExcitationRadiusInSigmas * options.excitation_width, static_cast<double>(input.size()));
    for (int k = 0; k <= radius; ++k) {
      excitation_kernel_.push_back(options.excitation * std::exp(-square(k / options.excitation_width) / 2));
    }
    update_activity();
  }

  /// Advances by one unit of time and returns the activity.
  const std::vector<double>& advance_time() {
    for (int i = 0; i < kEulerStepsPerTimeUnit; ++i) apply_euler_step(1.0 / kEulerStepsPerTimeUnit);
    return activity_;
  }

 private:
  void apply_euler_step(double time_step) {
    const std::size_t node_count = input_.size();
    const double global_drive =
        -options_.threshold - options_.inhibition * std::accumulate(activity_.begin(), activity_.end(), 0.0);
    drive_.resize(node_count);
    for (std::size_t i = 0; i < node_count; ++i) {
      drive_[i] = global_drive + input_[i] + excitation_kernel_[0] * activity_[i] -
                  options_.fatigue * slow_inhibition_[i] +
                  kFieldTieBreakBias * static_cast<double>(i) / static_cast<double>(node_count);
    }
    for (std::size_t k = 1; k < excitation_kernel_.size(); ++k) {
      for (std::size_t i = k; i < node_count; ++i) drive_[i] += excitation_kernel_[k] * activity_[i - k];
      for (std::size_t i = k; i < node_count; ++i) drive_[i - k] += excitation_kernel_[k] * activity_[i];
    }
    for (std::size_t i = 0; i < node_count; ++i) {
      potential_[i] += time_step * (drive_[i] - potential_[i]);  // equation 3
      if (options_.noise > 0) potential_[i] += options_.noise * std::sqrt(2 * time_step) * normal_(generator_);
      const double difference = activity_[i] - slow_inhibition_[i];
      slow_inhibition_[i] += time_step * difference / (difference > 0 ? options_.fatigue_time : options_.recovery_time);
    }
    update_activity();
  }

  void update_activity() {
    std::transform(potential_.begin(), potential_.end(), activity_.begin(),
                   [&](double u) { return 1 / (1 + std::exp(-options_.steepness * u)); });
  }

  const FieldOptions& options_;
  const std::vector<double>& input_;
  std::vector<double> excitation_kernel_;  // indexed by the distance between two nodes
  std::vector<double> potential_, slow_inhibition_, activity_, drive_;
  std::mt19937_64 generator_;
  std::normal_distribution<double> normal_;
};

/// If `activity` has one dominant cluster, returns the fractional index of the peak of `input` under it.
std::optional<double> find_attended_peak(const std::vector<double>& activity, const std::vector<double>& input) {
  auto cluster_begin = std::max_element(activity.begin(), activity.end());
  if (*cluster_begin < 0.5) return {};
  const auto cluster_end =
      std::find_if(cluster_begin, activity.end(), [](double value) { return value < kMinClusterNodeActivity; });
  while (cluster_begin != activity.begin() && cluster_begin[-1] >= kMinClusterNodeActivity) --cluster_begin;
  const double mass = std::accumulate(cluster_begin, cluster_end, 0.0);
  if (mass < kMinClusterMass || mass < kMinClusterMassFraction * std::accumulate(activity.begin(), activity.end(), 0.0))
    return {};
  const auto input_begin = input.begin() + (cluster_begin - activity.begin());
  return find_uphill_peak(input,
                          std::max_element(input_begin, input_begin + (cluster_end - cluster_begin)) - input.begin());
}

std::size_t count_input_peaks(const std::vector<double>& input, double threshold) {
  std::size_t count = 0;
  for (std::size_t i = 0; i < input.size(); ++i) {
    const bool rises = i == 0 || input[i] >= input[i - 1];
    const bool falls = i + 1 == input.size() || input[i] > input[i + 1];
    count += rises && falls && input[i] > threshold ? 1 : 0;
  }
  return count;
}

}  // namespace

NeuralField::NeuralField(const FieldOptions& options) : options_(options) {
  constexpr double kMaxValue = 1e4;
  for (const auto& [name, value, min_value] : {std::tuple{"threshold", options.threshold, 0.0},
                                               {"excitation", options.excitation, 0.0},
                                               {"excitation_width", options.excitation_width, 0.1},
                                               {"inhibition", options.inhibition, 0.0},
                                               {"steepness", options.steepness, 0.1},
                                               {"fatigue", options.fatigue, 0.0},
                                               {"fatigue_time", options.fatigue_time, 1.0},
                                               {"recovery_time", options.recovery_time, 1.0},
                                               {"noise", options.noise, 0.0}}) {
    require(value >= min_value && value <= kMaxValue, name, " is ", value, "; pass a number from ", min_value, " to ",
            kMaxValue);
  }
}

std::vector<std::vector<double>> NeuralField::run(const std::vector<double>& input, int duration) const {
  constexpr int kMaxDuration = 100'000;
  require(duration >= 1 && duration <= kMaxDuration, "duration is ", duration,
          "; pass a number of time units from 1 to ", kMaxDuration);
  FieldIntegrator integrator(options_, input);
  std::vector<std::vector<double>> history(duration);
  for (std::vector<double>& activity : history) activity = integrator.advance_time();
  return history;
}

std::vector<Visit> NeuralField::visits(const std::vector<double>& input, std::size_t max_count) const {
  // The simulation stops after this many multiples of fatigue_time without a new visit. One visit lasts fewer than 2.
  constexpr double kIdleTimeout = 4;
  FieldIntegrator integrator(options_, input);
  const std::size_t peak_count = std::min(count_input_peaks(input, options_.threshold), max_count);
  std::vector<Visit> visits;
  std::optional<double> previous_peak;
  for (int time = 1, peak_start_time = 0, last_visit_time = 0;
       visits.size() < peak_count &&
       time - last_visit_time < kIdleTimeout * options_.fatigue_time + 2 * kMinVisitDuration;
       ++time) {
    const std::vector<double>& activity = integrator.advance_time();
    const std::optional<double> peak = find_attended_peak(activity, input);
    if (peak != previous_peak) peak_start_time = time;
    previous_peak = peak;
    // Under slow inhibition, a cluster drifts off its peak and may cross local maxima at or below `threshold`, which
    // could not have started a cluster themselves.
    if (!peak || time - peak_start_time != kMinVisitDuration || input[std::lround(*peak)] <= options_.threshold)
      continue;
    if (std::any_of(visits.begin(), visits.end(), [&](const Visit& visit) { return visit.node == *peak; })) continue;
    visits.push_back({*peak, static_cast<double>(time), activity});
    last_visit_time = time;
  }
  return visits;
}

}  // namespace foveate
