#include "solve/exact/local_search.h"

#include <algorithm>
#include <array>
#include <tuple>
#include <utility>

#include "base/cancellation.h"
#include "kernels/dispatch.h"
#include "solve/exact/exchanges.h"
#include "transport/plans.h"

namespace gromov {
namespace {

/// Bounds the work where gains trickle, as they can for plans inside the polytope.
constexpr int kMaxRounds = 100;
/// Between distances, the rounds after one that gains less than this share gain 0.1% on average.
constexpr double kLeastRoundGain = 5e-3;

/// Plans with more entries than this many vertices have are not searched.
constexpr int kMaxDensity = 4;

}  // namespace

bool LocalSearch::improve(const Problem& problem, Descent& descent) {
  const int max_entries = kMaxDensity * (problem.g().size() + problem.h().size());
  const bool is_plain = problem.objective().marginals.are_fixed() && has_plain_curvature(problem);
  reach_.clear();
  for (int i = 0; is_plain && i < problem.g().size(); ++i) {
    const ConstView row{problem.g().structure[i], 1, problem.g().size(), 0};
    reach_.push_back(kernels<SimplexKernels>().largest_size(row));
  }
  for (int round = 0; round < kMaxRounds && std::ssize(descent.plan()) <= max_entries; ++round) {
    const double before = descent.value();
    if (is_plain) {
      find_near_partners(problem, descent);
    } else {
      with_exchange_curvature(problem, [&](auto curvature) {
        find_best_partners(descent, problem.threads(), curvature);
      });
    }
    if (!take_disjoint_swaps(problem, descent)) break;
    if (!descent.run()) return false;
    if (is_plain && before - descent.value() < kLeastRoundGain * before) break;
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

/// Finds the same swaps without trying every pair. A swap's slope has a part for each of its two
/// rows, whatever the columns' prices. One of them is less than half of what the curvature can take
/// back, and with good prices that holds for few columns of a row. Edge data adds the swaps along
/// an edge.
void LocalSearch::find_near_partners(const Problem& problem, Descent& descent) {
  const Plan& plan = descent.plan();
  const ConstView gradient = descent.gradient().view();
  const ConstView c = problem.g().structure.view();
  const ConstView d = problem.h().factor_side(0);
  const double factor = 4 * problem.objective().alpha * problem.cross_weight();
  const auto entries = static_cast<int>(plan.size());
  const EdgeTerm* edges = problem.edge_term();
  descent.read_prices(prices_);
  near_columns_.resize(gradient.columns);
  first_in_column_.assign(gradient.columns, -1);
  next_in_column_.resize(entries);
  for (int entry = 0; entry < entries; ++entry) {
    next_in_column_[entry] = std::exchange(first_in_column_[plan[entry].column], entry);
  }
  swaps_.assign(entries, {-descent.tolerance(), 0, 0});
  for (int own = 0; own < entries; ++own) {
    if (own % 256 == 255) checkpoint();
    const int i = plan[own].row;
    const int j = plan[own].column;
    const auto try_entries_in = [&](int l, auto curvature) {
      for (int other = first_in_column_[l]; other >= 0; other = next_in_column_[other]) {
        const int k = plan[other].row;
        const double mass = std::min(plan[own].mass, plan[other].mass);
        const double slope = (gradient[i][l] - gradient[i][j]) + (gradient[k][j] - gradient[k][l]);
        const double change = mass * (slope + curvature(mass, k, l));
        Swap& best = swaps_[std::max(own, other)];
        if (change < best.change) best = {change, std::max(own, other), std::min(own, other)};
      }
    };
    const auto of_structure = [&](double mass, int k, int l) {
      return -mass * factor * c[i][k] * d[j][l];
    };
    const auto with_edges = [&](double mass, int k, int l) {
      return of_structure(mass, k, l) - 4 * mass * edges->overlap(i, k, j, l);
    };
    const int count = kernels<SimplexKernels>().list_columns_below(
        gradient[i], prices_.data(), d[j], gradient.columns, gradient[i][j] + prices_[j],
        plan[own].mass * factor * reach_[i] / 2, near_columns_.data());
    const auto near = std::span(near_columns_).first(count);
    if (edges == nullptr) {
      for (const int l : near) try_entries_in(l, of_structure);
      continue;
    }
    for (const int l : near) try_entries_in(l, with_edges);
    for (const Arcs::Arc arc : edges->h().forward.from(j)) {
      if (arc.node < j) try_entries_in(arc.node, with_edges);
    }
  }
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
