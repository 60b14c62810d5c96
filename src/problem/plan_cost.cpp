#include "problem/plan_cost.h"

#include <algorithm>
#include <cmath>

#include "base/sampling.h"
#include "problem/edge_checks.h"

namespace gromov {
namespace {

/// Up to here, every entry of a plan is held against every other.
constexpr Index kAffordableEntries = 6000;
/// An estimate reads as many rows as take this many cycles, within these limits.
constexpr double kEstimateCycles = 3e8;
constexpr int kLeastDraws = 96;
constexpr int kMostDraws = 1024;

bool are_sparse(const GeometryPair& geometries) {
  return geometries[0]->sparse_entries() != nullptr && geometries[1]->sparse_entries() != nullptr;
}

/// Calls visit(first, count, loss) for batches of `chosen`, once for each direction. loss(k, entry)
/// is that direction's share of the loss between chosen[first + k] and an entry.
void for_each_batch(const Plan& chosen, const GeometryPair& geometries, const StructureTerm& term,
                    auto visit) {
  const int directions = directions_of(geometries);
  for (int first = 0; first < std::ssize(chosen); first += kRowBatch) {
    const auto count = static_cast<int>(std::min<Index>(kRowBatch, std::ssize(chosen) - first));
    std::array<std::vector<int>, 2> nodes;
    std::array<int, kRowBatch> place{};  // A sorted plan often has one row several times in turn.
    for (int k = 0; k < count; ++k) {
      const PlanEntry& entry = chosen[first + k];
      if (k == 0 || entry.row != nodes[0].back()) nodes[0].push_back(entry.row);
      place[k] = static_cast<int>(nodes[0].size()) - 1;
      nodes[1].push_back(entry.column);
    }
    for (int direction = 0; direction < directions; ++direction) {
      const Matrix& in_g = geometries[0]->rows(nodes[0], direction);
      const Matrix& in_h = geometries[1]->rows(nodes[1], direction);
      const double share = 1.0 / directions;
      term.visit([&](auto own) {
        visit(first, count, [&](int k, const PlanEntry& entry) {
          return share * own.slopes(in_g(place[k], entry.row), in_h(k, entry.column)).value;
        });
      });
    }
  }
}

/// For each entry of the plan, its loss with `others`, summed by their masses.
Vector losses_with(const Plan& others, const Plan& plan, const GeometryPair& geometries,
                   const StructureTerm& term, Threads threads) {
  const auto size = static_cast<int>(plan.size());
  Vector losses = Vector::Zero(size);
  for_each_batch(others, geometries, term, [&](int first, int count, auto loss) {
    threads.worth(4.0 * size * count).for_bands(size, 8192, [&](int begin, int end) {
      for (int k = 0; k < count; ++k) {
        const double mass = others[first + k].mass;
        for (int e = begin; e < end; ++e) losses[e] += mass * loss(k, plan[e]);
      }
    });
  });
  return losses;
}

Vector masses_in(const Plan& plan) {
  Vector masses(std::ssize(plan));
  std::ranges::transform(plan, masses.begin(), &PlanEntry::mass);
  return masses;
}

/// A random entry from each of `count` stretches of equal mass, with the mass of its stretch.
Plan drawn_from(const Plan& plan, int count, Random& random) {
  const Vector masses = masses_in(plan);
  const double stretch = masses.sum() / count;
  Plan drawn;
  for (const int e : draw_evenly(masses, count, random)) {
    drawn.push_back({plan[e].row, plan[e].column, stretch});
  }
  return drawn;
}

int affordable_draws(const GeometryPair& geometries) {
  double cycles = 0;
  for (const Geometry* own : geometries) cycles += own->size() * (own->cycles_per_entry() + 8);
  return static_cast<int>(std::clamp<double>(kEstimateCycles / cycles, kLeastDraws, kMostDraws));
}

/// A few badly matched entries can carry most of the cost, and draws by mass would miss them. So a
/// pilot guesses every entry's loss, and the draws follow that guess.
PlanCost estimate(const Plan& plan, const GeometryPair& geometries, const StructureTerm& term,
                  Random& random, Threads threads) {
  constexpr int kPilotDraws = 32;
  const Vector masses = masses_in(plan);
  Vector guess =
      losses_with(drawn_from(plan, kPilotDraws, random), plan, geometries, term, threads);
  const double mean_guess = masses.dot(guess) / masses.sum();
  guess.array() += mean_guess > 0 ? mean_guess / 16 : 1;
  guess /= masses.dot(guess);
  const Quantiles chances(masses.cwiseProduct(guess));

  // Of a soft plan's many entries, each draw meets only every so many.
  const Index nodes = geometries[0]->size() + geometries[1]->size();
  const auto stride = static_cast<int>(std::max<Index>(1, masses.size() / nodes));
  const int count = affordable_draws(geometries);
  Plan chosen;  // With the guess in place of the mass.
  std::vector<int> offsets;
  for (int k = 0; k < count; ++k) {
    const int e = chances.at(random.uniform());
    chosen.push_back({plan[e].row, plan[e].column, guess[e]});
    offsets.push_back(random.below(stride));
  }
  Vector draws = Vector::Zero(count);
  for_each_batch(chosen, geometries, term, [&](int first, int size, auto loss) {
    threads.worth(8.0 * static_cast<double>(nodes * size)).for_each(size, [&](int k, int) {
      double sum = 0;
      for (Index e = offsets[first + k]; e < masses.size(); e += stride) {
        // Two entries are met through either of them, so their chances add up.
        sum += masses[e] * loss(k, plan[e]) / (guess[e] + chosen[first + k].mass);
      }
      draws[first + k] += 2 * stride * sum;
    });
  });
  const double spread = (draws.array() - draws.mean()).matrix().stableNorm();
  return {0, draws.mean(), spread / std::sqrt(count * (count - 1))};
}

}  // namespace

std::vector<SparseTerm> sparse_terms(const MeasuredPair& pair, const Objective& objective,
                                     double weight, const std::array<std::vector<int>, 2>& nodes) {
  std::vector<SparseTerm> terms;
  const auto add = [&](bool is_edge_data, double factor, double exponent) {
    std::array<AttributedEdges, 2> edges;
    std::array<Index, 2> sizes{};
    for (const int side : {0, 1}) {
      const Graph& graph = *pair.graphs[side];
      std::vector<Index> among(nodes[side].empty() ? graph.size() : std::ssize(nodes[side]));
      for (Index k = 0; k < std::ssize(among); ++k) {
        among[k] = nodes[side].empty() ? k : nodes[side][k];
        if (is_edge_data && !pair.original[side].empty()) among[k] = pair.original[side][among[k]];
      }
      const AttributedEdges& all =
          is_edge_data ? graph.edge_data() : *pair.geometries[side]->sparse_entries();
      edges[side] = sorted_distinct(edges_among(all, graph.size(), among), "");
      sizes[side] = std::ssize(among);
    }
    terms.emplace_back(std::move(edges), sizes, weight * factor, exponent);
  };
  if (has_edge_term(objective, *pair.graphs[0]) || has_edge_term(objective, *pair.graphs[1])) {
    add(true, objective.beta, 1);
  }
  if (are_sparse(pair.geometries) && objective.structure.compares_differences()) {
    add(false, 1, objective.structure.q / 2);
  }
  return terms;
}

PlanLosses plan_losses(const Plan& plan, const MeasuredPair& pair, const Objective& objective,
                       Random& random, Threads threads) {
  PlanLosses losses{Vector::Zero(std::ssize(plan))};
  if (objective.alpha == 0) return losses;
  if (!are_sparse(pair.geometries) || !objective.structure.compares_differences()) {
    losses.is_estimated = std::ssize(plan) > kAffordableEntries;
    const Plan others = losses.is_estimated ? drawn_from(plan, 256, random) : plan;
    losses.of_entries = losses_with(others, plan, pair.geometries, objective.structure, threads);
  }
  const auto position = [](const PlanEntry& entry) { return std::pair(entry.row, entry.column); };
  for (const SparseTerm& term : sparse_terms(pair, objective, 1)) {
    SparseTerm::Losses(term, plan, 1).for_each([&](const PlanEntry& entry, double loss) {
      const auto found = std::ranges::lower_bound(plan, position(entry), {}, position);
      losses.of_entries[found - plan.begin()] += loss;
    });
  }
  return losses;
}

PlanCost plan_cost(const Plan& plan, const MeasuredPair& pair, const Objective& objective,
                   Random& random, Threads threads) {
  PlanCost cost;
  if (objective.alpha > 0 && !are_sparse(pair.geometries) &&
      std::ssize(plan) > kAffordableEntries) {
    cost = estimate(plan, pair.geometries, objective.structure, random, threads);
    *cost.standard_error *= objective.alpha;
    for (const SparseTerm& term : sparse_terms(pair, objective, 1)) {
      cost.structure += SparseTerm::Losses(term, plan, 1).value();
    }
  } else {
    cost.structure =
        masses_in(plan).dot(plan_losses(plan, pair, objective, random, threads).of_entries);
  }
  cost.structure = objective.alpha * std::max(cost.structure, 0.0);
  for (std::size_t k = 0; k < plan.size() && objective.alpha < 1; ++k) {
    if (k % 256 == 0) checkpoint();
    cost.node += (1 - objective.alpha) * plan[k].mass *
                 objective.node.between(*pair.graphs[0], pair.original[0][plan[k].row],
                                        *pair.graphs[1], pair.original[1][plan[k].column]);
  }
  return cost;
}

}  // namespace gromov
