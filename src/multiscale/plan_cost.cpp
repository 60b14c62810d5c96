#include "multiscale/plan_cost.h"

#include <cmath>

#include "multiscale/sampling.h"

namespace gromov {
namespace {

constexpr int kPilotSamples = 32;
constexpr int kSamples = 96;

/// |C_ik - C'_jl|^q for each entry (k, l) of the plan, from row i of C and row j of C'.
Vector distortions(const Plan& plan, const Vector& in_g, const Vector& in_h,
                   const StructureTerm& term) {
  Vector values(std::ssize(plan));
  for (Index k = 0; k < values.size(); ++k) {
    values[k] = term.of_difference(in_g[plan[k].row] - in_h[plan[k].column]);
  }
  return values;
}

/// The structure term is the mean over the entries of each one's mean distortion to all others.
Estimate structure_term(const Plan& plan, DistanceRows& g, DistanceRows& h,
                        const StructureTerm& term, Random& random) {
  Vector masses(std::ssize(plan));
  std::ranges::transform(plan, masses.begin(), &PlanEntry::mass);
  const auto from = [&](const PlanEntry& entry) {
    return distortions(plan, g.from(entry.row), h.from(entry.column), term);
  };
  const auto both_ways = [&](const PlanEntry& entry) -> Vector {
    if (!g.is_directed() && !h.is_directed()) return 2 * from(entry);
    const Vector to = distortions(plan, g.to(entry.row), h.to(entry.column), term);
    return to + from(entry);
  };
  if (std::ssize(plan) <= kAffordableRows) {
    double sum = 0;
    for (const PlanEntry& entry : plan) sum += entry.mass * masses.dot(from(entry));
    return {sum};
  }

  // A few badly matched entries can carry most of the cost, and draws by mass would miss them. So a
  // pilot guesses every entry's mean distortion, and the draws follow that guess.
  Vector guess = Vector::Zero(masses.size());
  for (const PlanEntry& entry : sample_evenly(plan, kPilotSamples, random)) {
    guess += entry.mass * both_ways(entry);
  }
  const double mean_guess = masses.dot(guess);
  guess.array() += mean_guess > 0 ? mean_guess / 16 : 1;
  guess /= masses.dot(guess);
  const Quantiles chances(masses.cwiseProduct(guess));
  Vector draws(kSamples);
  for (double& draw : draws) {
    const int k = chances.at(random.uniform());
    // Two entries are met through either of them, so their chances add up.
    draw = (masses.array() * both_ways(plan[k]).array() / (guess.array() + guess[k])).sum();
  }
  const double spread = (draws.array() - draws.mean()).matrix().stableNorm();
  return {draws.mean(), spread / std::sqrt(kSamples * (kSamples - 1))};
}

}  // namespace

Estimate plan_cost(const Plan& plan, DistanceRows& g, DistanceRows& h, const Objective& objective,
                   Random& random) {
  double features = 0;
  for (const auto [row, column, mass] : plan) {
    features += mass * objective.node.between(g.graph(), row, h.graph(), column);
  }
  const double alpha = objective.alpha;
  Estimate cost = alpha > 0 ? structure_term(plan, g, h, objective.structure, random) : Estimate();
  cost.value = (1 - alpha) * features + alpha * cost.value;
  if (cost.standard_error) *cost.standard_error *= alpha;
  return cost;
}

}  // namespace gromov
