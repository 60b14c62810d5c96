#include "problem/edge_shares.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "base/power.h"

namespace gromov {

void EdgeShares::add(const EdgeData& data, Index row, double share) {
  label_columns_ = data.labels.cols();
  of_edges_ += share;
  for (Index c = 0; c < label_columns_; ++c) of_labels_[{c, data.labels(row, c)}] += share;
  if (means_.size() == 0) means_ = mean_squares_ = Vector::Zero(data.features.cols());
  for (Index c = 0; c < means_.size(); ++c) {
    const double value = data.features(row, c);
    means_[c] += share * value;
    mean_squares_[c] += share * value * value;
  }
}

double EdgeShares::variance(Index column) const {
  if (means_.size() == 0) return 0;
  return std::max(0.0, mean_squares_[column] - means_[column] * means_[column]);
}

double EdgeShares::mean_cost() const {
  double cost = static_cast<double>(label_columns_) * of_edges_ * (2 - of_edges_);
  for (const auto& [label, share] : of_labels_) cost -= share * share;
  for (Index c = 0; c < means_.size(); ++c) cost += 2 * variance(c);
  return cost;
}

double EdgeShares::least_cost(const EdgeShares& other) const {
  // In each column, the labels that the two have in common can stay where they are.
  double cost = static_cast<double>(std::max(label_columns_, other.label_columns_)) *
                std::max(of_edges_, other.of_edges_);
  for (const auto& [label, share] : of_labels_) {
    const auto found = other.of_labels_.find(label);
    if (found != other.of_labels_.end()) cost -= std::min(share, found->second);
  }
  const auto mean = [](const EdgeShares& of, Index c) {
    return of.means_.size() == 0 ? 0 : of.means_[c];
  };
  for (Index c = 0; c < std::max(means_.size(), other.means_.size()); ++c) {
    cost += absolute_power(mean(*this, c) - mean(other, c), 2);
    // A variance is a difference of squares, and its root shows their rounding.
    const double noise = 1e-7 * (std::abs(mean(*this, c)) + std::abs(mean(other, c)));
    const double gap = std::abs(std::sqrt(variance(c)) - std::sqrt(other.variance(c)));
    cost += absolute_power(std::max(0.0, gap - noise), 2);
  }
  return std::max(cost, 0.0);
}

bool EdgeShares::find_best_edge(EdgeData& data, Index row) const {
  constexpr double kTiedShares = 1e-12;
  std::vector<double> most(label_columns_, 0);
  for (const auto& [key, share] : of_labels_) {
    if (share <= most[key.first] * (1 + kTiedShares)) continue;
    most[key.first] = share;
    data.labels(row, key.first) = key.second;
  }
  double saving = 0;
  for (const double share : most) saving += share - (1 - of_edges_) - kTiedShares;
  for (Index c = 0; c < means_.size(); ++c) {
    data.features(row, c) = means_[c];
    saving += means_[c] * means_[c];
  }
  return saving > 0;
}

}  // namespace gromov
