#include "solve/levels/unbalanced.h"

#include <algorithm>
#include <cmath>

#include "geometry/float_points.h"
#include "solve/levels/lift.h"

namespace gromov::multiscale {
namespace {

constexpr double kLeastMass = 1e-12;
/// An entry keeps this share of its lighter part's mass, so that later steps can bring it back.
constexpr double kLeastShare = 1e-9;
constexpr int kSteps = 16;
/// Together the steps shrink an entry that costs twice the mean by at most about exp(kReach).
constexpr double kReach = 4;

/// Scales the plan to the masses of a side without a penalty, or else to a mass of 1.
void normalise(Plan& plan, const Level& level, const Model& model) {
  const int side = std::isfinite(model.penalties[0]) ? 1 : 0;
  if (std::isfinite(model.penalties[side])) {
    double total = 0;
    for (const PlanEntry& entry : plan) total += entry.mass;
    for (PlanEntry& entry : plan) entry.mass /= total;
    return;
  }
  const std::vector<double> sums = sums_of(plan, level.sides[side].size(), side);
  for (PlanEntry& entry : plan) {
    const int part = part_of(entry, side);
    entry.mass *= level.sides[side].masses[part] / sums[part];
  }
}

}  // namespace

double MassProblem::best_mass() const {
  const double penalty = penalties[0] + penalties[1];
  if (!std::isfinite(penalty)) return 1;
  const double divergence =
      (penalties[0] * divergences[0] + penalties[1] * divergences[1]) / penalty;
  // From 1, this falls to the largest mass at which the slope is 0, if there is one.
  double mass = 1;
  for (int step = 0; step < 100; ++step) {
    const double next = std::exp(-divergence - (structure / 2 + node / (4 * mass)) / penalty);
    mass = next > kLeastMass ? next : kLeastMass;
  }
  return mass;
}

double MassProblem::paying_mass() const {
  const double mass = best_mass();
  return mass > kLeastMass && cost_at(mass) <= cost_at(0) ? mass : 0;
}

double MassProblem::cost_at(double mass) const {
  if (mass == 0) return penalties[0] + penalties[1];
  double cost = mass * mass * structure + mass * node;
  for (const int side : {0, 1}) {
    if (!std::isfinite(penalties[side])) continue;
    const double scaling = 2 * mass * mass * std::log(mass) + (1 - mass) * (1 + mass);
    cost += penalties[side] * (2 * mass * mass * divergences[side] + scaling);
  }
  return cost;
}

std::array<double, 2> divergences_of(const Plan& plan,
                                     std::array<std::span<const double>, 2> weights,
                                     std::array<double, 2> penalties) {
  std::array<double, 2> divergences{};
  for (const int side : {0, 1}) {
    if (!std::isfinite(penalties[side]) || penalties[side] == 0) continue;
    const std::vector<double> sums = sums_of(plan, weights[side].size(), side);
    for (std::size_t part = 0; part < sums.size(); ++part) {
      const double weight = weights[side][part];
      if (weight == 0) continue;
      // (1 + x) log(1 + x) - x keeps its precision where a large penalty keeps x small.
      const double x = sums[part] / weight - 1;
      divergences[side] += weight * (x > -1 ? (1 + x) * std::log1p(x) - x : 1);
    }
  }
  return divergences;
}

// Steps of mirror descent. With the penalties' sum as the temperature none raises the objective
// (Chapel, Flamary, Wu, Fevotte, Gasso 2021). A higher one keeps a poor plan from losing entries
// before they can be mended.
void shift_mass(Plan& plan, const LinearCost& cost, const Model& model, double mass) {
  const Level& level = cost.level();
  std::vector<double> costs(plan.size());
  double mean_cost = 0;
  for (std::size_t k = 0; k < plan.size(); ++k) {
    if (k % kBand == 0) checkpoint();
    costs[k] = cost.at(plan[k].row, plan[k].column);
    mean_cost += plan[k].mass * costs[k];
  }
  std::array<double, 2> prices{};
  for (const int side : {0, 1}) {
    prices[side] = std::isfinite(model.penalties[side]) ? 2 * mass * model.penalties[side] : 0;
  }
  const double temperature = std::max({prices[0] + prices[1], kSteps / kReach * mean_cost, 1e-300});

  for (int step = 0; step < kSteps; ++step) {
    checkpoint();
    std::array<std::vector<double>, 2> slopes;
    for (const int side : {0, 1}) {
      slopes[side] = sums_of(plan, level.sides[side].size(), side);
      for (std::size_t part = 0; part < slopes[side].size(); ++part) {
        const double ratio = slopes[side][part] / level.sides[side].masses[part];
        slopes[side][part] = prices[side] * std::log(std::max(ratio, kLeastMass));
      }
    }
    for (std::size_t k = 0; k < plan.size(); ++k) {
      auto& [row, column, own] = plan[k];
      const double slope = costs[k] - mean_cost + slopes[0][row] + slopes[1][column];
      const double lighter = std::min(level.sides[0].masses[row], level.sides[1].masses[column]);
      own = std::max(own * std::exp(std::clamp(-slope / temperature, -30.0, 30.0)),
                     std::min(own, kLeastShare * lighter));
    }
    normalise(plan, level, model);
  }
}

}  // namespace gromov::multiscale
