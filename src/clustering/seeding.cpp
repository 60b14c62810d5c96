#include "clustering/seeding.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "base/cancellation.h"
#include "base/checks.h"

namespace gromov {
namespace {

int draw(std::span<const double> chances, Random& random) {
  double left = random.uniform() * std::accumulate(chances.begin(), chances.end(), 0.0);
  int drawn = 0;
  for (int item = 0; item < std::ssize(chances) && left >= 0; ++item) {
    if (chances[item] > 0) drawn = item;
    left -= chances[item];
  }
  return drawn;
}

}  // namespace

void require_cluster_counts(int n_clusters, int n_init, int count, const char* items) {
  require(n_clusters >= 1, "n_clusters must be at least 1, not ", n_clusters);
  require(n_clusters <= count, "n_clusters is ", n_clusters, ", but the number of ", items, " is ",
          count);
  require(n_init >= 1, "n_init must be at least 1, not ", n_init);
}

std::vector<int> draw_seeds(std::span<const double> weights, int n_clusters, Random& random,
                            const CostsTo& costs_to) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  const int trials = 2 + static_cast<int>(std::log(n_clusters));
  std::vector<int> seeds;
  std::vector<double> nearest(weights.size(), kInfinity);
  std::vector<double> chances(weights.begin(), weights.end());
  std::vector<double> costs(weights.size());
  std::vector<double> best_costs(weights.size());
  while (std::ssize(seeds) < n_clusters) {
    double best_total = kInfinity;
    int best = 0;
    for (int trial = 0; trial < (seeds.empty() ? 1 : trials); ++trial) {
      checkpoint();
      const int candidate = draw(chances, random);
      costs_to(candidate, costs);
      for (std::size_t k = 0; k < costs.size(); ++k) costs[k] = std::min(costs[k], nearest[k]);
      const double total = std::inner_product(costs.begin(), costs.end(), weights.begin(), 0.0);
      if (trial > 0 && total >= best_total) continue;
      best_total = total;
      best = candidate;
      best_costs.swap(costs);
    }
    seeds.push_back(best);
    nearest = best_costs;
    // Where every item is on a seed already, any other will do.
    for (std::size_t k = 0; k < chances.size(); ++k) {
      chances[k] = std::max(weights[k] * nearest[k], std::numeric_limits<double>::min());
    }
    for (const int seed : seeds) chances[seed] = 0;
  }
  return seeds;
}

}  // namespace gromov
