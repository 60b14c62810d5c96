#include "solve/levels/masses.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace gromov::multiscale {
namespace {

/// Whole masses up to this total survive a solve in double precision.
constexpr double kLargestTotal = 0x1p42;
/// A partial plan counts at least half this many units, so that its mass is nearly a whole number.
constexpr double kPartialTotal = 0x1p32;

}  // namespace

// Equal weights become whole numbers, which no rounding can split.
Masses::Masses(std::array<const Vector*, 2> weights, const Marginals& marginals,
               std::span<const Landmark> landmarks) {
  using enum Marginals::Kind;
  std::array<double, 2> counts{};
  bool are_equal = marginals.kind == fixed || marginals.kind == partial;
  for (const int side : {0, 1}) {
    const Vector& own = *weights[side];
    of_nodes[side].assign(own.begin(), own.end());
    counts[side] = static_cast<double>((own.array() > 0).count());
    are_equal &= std::ranges::count(of_nodes[side], own.maxCoeff()) == std::llround(counts[side]);
  }
  auto total = static_cast<double>(std::lcm(std::llround(counts[0]), std::llround(counts[1])));
  while (marginals.mass < 1 && 2 * total <= kPartialTotal) total *= 2;
  const bool is_matching = marginals.kind == matching;
  is_integral = is_matching || (are_equal && total <= kLargestTotal);
  matched = is_matching   ? std::ranges::min(counts)
            : is_integral ? std::ceil(marginals.mass * total)
                          : marginals.mass;
  for (const int side : {0, 1}) {
    unmatched[side] = (is_matching ? counts[side] : is_integral ? total : 1) - matched;
    const double each = is_matching ? 1 : total / counts[side];
    for (double& mass : of_nodes[side]) mass = is_integral && mass > 0 ? each : mass;
  }

  double fixed_mass = 0;
  for (const auto [row, column] : landmarks) {
    const bool is_free = marginals.kind == free_columns;
    const double mass =
        is_free ? of_nodes[0][row] : std::min(of_nodes[0][row], of_nodes[1][column]);
    pinned.push_back({row, column, mass});
    fixed_mass += mass;
    const auto take = [&](double& own) { own = own - mass > kRounding * own ? own - mass : 0; };
    take(of_nodes[0][row]);
    if (!is_free) take(of_nodes[1][column]);
  }
  if (fixed_mass >= matched * (1 - 1e-11)) {
    matched = fixed_mass;
    return;
  }
  // Penalties are measured against weights that sum to 1.
  const double rest = is_integral ? 1 : 1 - fixed_mass;
  matched /= rest;
  for (PlanEntry& entry : pinned) entry.mass /= rest;
  for (const int side : {0, 1}) {
    unmatched[side] /= rest;
    for (double& mass : of_nodes[side]) mass /= rest;
    const auto left = std::ssize(of_nodes[side]) - std::ranges::count(of_nodes[side], 0.0);
    nodes_left = std::max(nodes_left, static_cast<int>(left));
  }
}

}  // namespace gromov::multiscale
