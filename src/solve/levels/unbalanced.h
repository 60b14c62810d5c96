#pragma once

#include <array>

#include "solve/levels/linear_cost.h"

namespace gromov::multiscale {

/// The unbalanced objective of m times a plan of mass 1, as a function of m:
///   m^2 structure + m node + sum over the sides of penalty (2 m^2 (divergence + log m) - m^2 + 1).
/// An infinite penalty keeps m at 1.
struct MassProblem {
  double structure = 0;
  double node = 0;
  std::array<double, 2> penalties{};
  /// The Kullback-Leibler divergence of each marginal from its weights.
  std::array<double, 2> divergences{};

  /// The largest local minimum, or a tiny mass where there is none.
  double best_mass() const;
  /// That, or 0 where matching nothing costs less.
  double paying_mass() const;
  double cost_at(double mass) const;
};

/// Of a plan of mass 1; 0 for a side without a finite, positive penalty.
std::array<double, 2> divergences_of(const Plan& plan,
                                     std::array<std::span<const double>, 2> weights,
                                     std::array<double, 2> penalties);

/// Moves mass from the plan's dear entries to its cheap ones, as far as the penalties allow. The
/// plan keeps a mass of 1, and stands for `mass` times itself.
void shift_mass(Plan& plan, const LinearCost& cost, const Model& model, double mass);

}  // namespace gromov::multiscale
