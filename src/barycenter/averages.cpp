#include "barycenter/averages.h"

#include <algorithm>
#include <map>

#include "base/power.h"

namespace gromov {
namespace {

/// Sums of weights that differ by less than this share are tied.
constexpr double kTie = 1e-12;
constexpr int kMaxWeiszfeldSteps = 200;

using Point = Eigen::RowVectorXd;
using Labels = std::vector<std::int64_t>;

std::vector<int> mismatches(const LabelMatrix& samples, const Labels& labels) {
  std::vector<int> counts(samples.rows());
  for (Index s = 0; s < samples.rows(); ++s) {
    for (Index c = 0; c < samples.cols(); ++c) counts[s] += samples(s, c) != labels[c] ? 1 : 0;
  }
  return counts;
}

/// Gives one column after another its best label until none changes, and returns the cost.
double improve_columns(const LabelMatrix& samples, std::span<const double> weights, double power,
                       Labels& labels) {
  std::vector<int> counts = mismatches(samples, labels);
  for (Index column = 0, settled = 0; settled < samples.cols(); ++column) {
    column %= samples.cols();
    std::int64_t& label = labels[column];
    std::map<std::int64_t, double> savings;
    for (Index s = 0; s < samples.rows(); ++s) {
      counts[s] -= samples(s, column) != label ? 1 : 0;
      savings[samples(s, column)] +=
          weights[s] * (absolute_power(counts[s] + 1, power) - absolute_power(counts[s], power));
    }
    ++settled;
    double best = savings[label];
    for (const auto& [candidate, saving] : savings) {
      if (!(saving > best * (1 + kTie))) continue;
      best = saving;
      label = candidate;
      settled = 1;
    }
    for (Index s = 0; s < samples.rows(); ++s) counts[s] += samples(s, column) != label ? 1 : 0;
  }
  double cost = 0;
  for (Index s = 0; s < samples.rows(); ++s) cost += weights[s] * absolute_power(counts[s], power);
  return cost;
}

}  // namespace

double weighted_median(std::vector<WeightedValue>& values) {
  std::ranges::sort(values);
  double half = 0;
  for (const WeightedValue& entry : values) half += entry.weight / 2;
  double below = 0;
  for (std::size_t k = 0; k + 1 < values.size(); ++k) {
    below += values[k].weight;
    if (below > half * (1 + kTie)) return values[k].value;
    if (below >= half * (1 - kTie)) return (values[k].value + values[k + 1].value) / 2;
  }
  return values.back().value;
}

void move_to_geometric_median(const Matrix& samples, std::span<const double> weights,
                              std::span<double> point) {
  const Eigen::Map<const Vector> masses(weights.data(), std::ssize(weights));
  const auto distances_to = [&](const Point& place) -> Vector {
    return (samples.rowwise() - place).rowwise().norm();
  };
  Point best = Eigen::Map<Point>(point.data(), std::ssize(point));
  Vector distances = distances_to(best);
  const auto move_if_better = [&](const Point& place) {
    Vector moved = distances_to(place);
    if (!(masses.dot(moved) < masses.dot(distances) * (1 - kTie))) return false;
    best = place;
    distances.swap(moved);
    return true;
  };

  for (int step = 0; step < kMaxWeiszfeldSteps; ++step) {
    // A sample within rounding of the point counts as on it, or its pull would stall the steps.
    const double on_point = 1e-9 * masses.dot(distances);
    Point pull = Point::Zero(best.size());
    double stiffness = 0;
    double resting = 0;
    for (Index s = 0; s < samples.rows(); ++s) {
      if (distances[s] <= on_point) {
        resting += weights[s];
      } else {
        pull += weights[s] / distances[s] * (samples.row(s) - best);
        stiffness += weights[s] / distances[s];
      }
    }
    const double force = pull.norm();
    if (force <= resting || !move_if_better(best + (1 - resting / force) / stiffness * pull)) break;
  }
  // The median is often a sample, which the steps only approach.
  Index nearest = 0;
  distances.minCoeff(&nearest);
  if (masses.dot(distances_to(samples.row(nearest))) <= masses.dot(distances)) {
    best = samples.row(nearest);
  }
  std::copy_n(best.data(), best.size(), point.begin());
}

void move_to_consensus(const LabelMatrix& samples, std::span<const double> weights, double power,
                       std::span<std::int64_t> labels) {
  Labels kept(labels.begin(), labels.end());
  Labels modes = kept;
  improve_columns(samples, weights, 1, modes);
  const bool keep = samples.cols() > 1 && power != 1 &&
                    improve_columns(samples, weights, power, kept) <=
                        improve_columns(samples, weights, power, modes);
  std::ranges::copy(keep ? kept : modes, labels.begin());
}

}  // namespace gromov
