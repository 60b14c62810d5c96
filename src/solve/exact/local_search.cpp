#include "solve/exact/local_search.h"

#include <algorithm>
#include <array>
#include <tuple>

#include "base/cancellation.h"
#include "solve/exact/exchanges.h"
#include "transport/plans.h"

namespace gromov {
namespace {

/// Bounds the work where gains trickle, as they can for plans inside the polytope.
constexpr int kMaxRounds = 100;

/// Plans with more entries than this many vertices have are not searched.
constexpr int kMaxDensity = 4;

}  // namespace

bool LocalSearch::improve(const Problem& problem, Descent& descent) {
  const int max_entries = kMaxDensity * (problem.g().size() + problem.h().size());
  for (int round = 0; round < kMaxRounds && std::ssize(descent.plan()) <= max_entries; ++round) {
    with_exchange_curvature(problem, [&](auto curvature) {
      find_best_partners(descent, problem.threads(), curvature);
    });
    if (!take_disjoint_swaps(problem, descent)) break;
    if (!descent.run()) return false;
  }
  return true;
}

void LocalSearch::find_best_partners(const Descent& descent, Threads threads, auto curvature) {
  const Plan& plan = descent.plan();
  const ConstView gradient = descent.gradient().view();
  const double threshold = -descent.tolerance();

  const auto entries = static_cast<int>(plan.size());
  swaps_.resize(entries);
  threads.worth(4.0 * entries * entries).for_bands(entries, 128, [&](int begin, int end) {
    for (int first = begin; first < end; ++first) {
      const auto [i, j, first_mass] = plan[first];
      Swap best{threshold, first, first};
      for (int second = 0; second < first; ++second) {
        const auto [k, l, second_mass] = plan[second];
        const double mass = std::min(first_mass, second_mass);
        const double slope = gradient[i][l] + gradient[k][j] - gradient[i][j] - gradient[k][l];
        const double change = mass * (slope + mass * curvature(i, j, k, l));
        if (change < best.change) best = {change, first, second};
      }
      swaps_[first] = best;
    }
  });
  std::erase_if(swaps_, [](const Swap& swap) { return swap.first == swap.second; });
}

/// Takes the swaps, best first, that lower the true cost given those taken before.
bool LocalSearch::take_disjoint_swaps(const Problem& problem, Descent& descent) {
  std::sort(swaps_.begin(), swaps_.end(), [](const Swap& a, const Swap& b) {
    return std::tie(a.change, a.first) < std::tie(b.change, b.first);
  });
  used_.assign(descent.plan().size(), 0);
  accepted_.clear();
  double gain = 0;
  for (const Swap& swap : swaps_) {
    if (used_[swap.first] != 0 || used_[swap.second] != 0) continue;
    if (accepted_.size() > 256) checkpoint();
    const auto [i, j, first_mass] = descent.plan()[swap.first];
    const auto [k, l, second_mass] = descent.plan()[swap.second];
    const double mass = std::min(first_mass, second_mass);
    const std::array<PlanEntry, 4> move{{{i, j, -mass}, {k, l, -mass}, {i, l, mass}, {k, j, mass}}};
    const double change = inner_product(descent.gradient().view(), move) +
                          problem.interaction(move, move) +
                          2 * problem.interaction(move, accepted_);
    if (change >= -descent.tolerance()) continue;
    gain -= change;
    used_[swap.first] = used_[swap.second] = 1;
    accepted_.insert(accepted_.end(), move.begin(), move.end());
  }
  if (gain > 0) descent.move(accepted_, gain);
  return gain > 0;
}

}  // namespace gromov
