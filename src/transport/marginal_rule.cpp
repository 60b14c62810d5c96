#include "transport/marginal_rule.h"

#include <algorithm>
#include <numeric>

#include "base/grid.h"
#include "base/interleaved_sum.h"
#include "transport/logarithms.h"

namespace gromov {

void MarginalRule::keep(std::span<const double> weights) {
  kind_ = Kind::fixed;
  size_ = static_cast<int>(weights.size());
  weights_.assign(padded(size_), 0);
  std::ranges::copy(weights, weights_.begin());
  assign_logarithms(log_weights_, weights_);
  best_ = weights_;
}

void MarginalRule::limit(std::span<const double> weights, double mass) {
  keep(weights);
  kind_ = Kind::limited;
  mass_ = mass;
  by_appeal_.resize(size_);
  std::iota(by_appeal_.begin(), by_appeal_.end(), 0);
}

void MarginalRule::penalise(std::span<const double> weights, double penalty, double prior) {
  keep(weights);
  kind_ = Kind::penalised;
  penalty_ = penalty;
  pull_ = penalty + prior;
}

double MarginalRule::penalty_gap(const std::vector<double>& sums,
                                 const std::vector<double>& others) const {
  if (kind_ != Kind::penalised) return 0;
  return 1.5 * penalty_ * interleaved_sum(size_, [&](int k) {
           const double change = others[k] - sums[k];
           return change * (change / (sums[k] + 2 * others[k] + 1e-100));
         });
}

const std::vector<double>& MarginalRule::best_sums(const std::vector<double>& sums,
                                                   const std::vector<double>& potentials,
                                                   double regularization) {
  if (is_fixed()) return best_;
  assign_logarithms(appeals_, sums);
  const double pull = kind_ == Kind::limited ? -regularization : pull_;
  for (int k = 0; k < size_; ++k) {
    appeals_[k] = regularization * appeals_[k] - potentials[k] + pull * log_weights_[k];
  }
  if (kind_ == Kind::limited) {
    fill_up(regularization);
  } else {
    share_out(regularization + penalty_);
  }
  std::fill(best_.begin() + size_, best_.end(), 0);
  return best_;
}

/// In proportion to exp(appeal / temperature).
void MarginalRule::share_out(double temperature) {
  const double most = *std::max_element(appeals_.begin(), appeals_.begin() + size_);
  for (int k = 0; k < size_; ++k) best_[k] = (appeals_[k] - most) / temperature;
  exponentiate(best_);
  const double scale = 1 / interleaved_sum(size_, [&](int k) { return best_[k]; });
  for (int k = 0; k < size_; ++k) best_[k] *= scale;
}

/// The nodes of most appeal are full, and the others share the rest in proportion to
/// weight exp(appeal / temperature).
void MarginalRule::fill_up(double temperature) {
  const auto goes_before = [&](int a, int b) {
    return appeals_[a] != appeals_[b] ? appeals_[a] > appeals_[b] : a < b;
  };
  if (!std::ranges::is_sorted(by_appeal_, goes_before)) std::ranges::sort(by_appeal_, goes_before);
  std::vector<double>& drop = best_;  // Of the filled share, from each place to the next.
  for (int k = 0; k < size_; ++k) {
    drop[k] =
        (appeals_[by_appeal_[std::min(k + 1, size_ - 1)]] - appeals_[by_appeal_[k]]) / temperature;
  }
  exponentiate(drop);
  std::vector<double>& tail = appeals_;  // The mass from each place on, if that one is just full.
  for (int k = size_ - 1; k >= 0; --k) {
    tail[k] = weights_[by_appeal_[k]] + (k + 1 < size_ ? drop[k] * tail[k + 1] : 0);
  }
  int full = 0;
  double rest = mass_;
  while (full + 1 < size_ && tail[full] < rest) rest -= weights_[by_appeal_[full++]];

  std::vector<double>& shares = appeals_;
  shares[full] = std::min(1.0, rest / tail[full]);
  std::fill_n(shares.begin(), full, 1);
  for (int k = full + 1; k < size_; ++k)
    shares[k] = std::max(shares[k - 1], 1e-100) * std::max(drop[k - 1], 1e-100);
  for (int k = 0; k < size_; ++k) best_[by_appeal_[k]] = shares[k] * weights_[by_appeal_[k]];
}

}  // namespace gromov
