#pragma once

// The structure term of a plan T is sum_ijkl loss(C_ik, C'_jl) T_ij T_kl.
//
// A factored loss is first(a) + second(b) - kCrossWeight a factor(b) (Peyre, Cuturi, Solomon 2016),
// which turns a gradient into matrix products. Those functions take numbers or Eigen arrays.

#include <cmath>

#include "base/power.h"
#include "gromov/gromov_wasserstein.h"

namespace gromov {

/// A loss between entries a and b, with its derivatives.
struct LossSlopes {
  double value = 0;
  double by_a = 0;
  double by_b = 0;
};

struct PowerLoss {
  static constexpr bool kIsFactored = false;
  /// Whether factor() is more than the identity, so that a graph keeps its values.
  static constexpr bool kHasOwnFactor = false;

  double q;

  /// The last two arguments are factor(a) and factor(b).
  double operator()(double a, double b, double, double) const { return absolute_power(a - b, q); }
  LossSlopes slopes(double a, double b) const {
    const double gap = a - b;
    if (gap == 0) return {};
    const double value = absolute_power(gap, q);
    const double slope = q * value / gap;
    return {value, slope, -slope};
  }
};

struct SquaredLoss {
  static constexpr bool kIsFactored = true;
  static constexpr bool kHasOwnFactor = false;
  static constexpr double kCrossWeight = 2;
  /// Rounding errors of the factored form, in those of its separable terms.
  static constexpr double kNoise = 1;

  static auto factor(const auto& b) { return b; }
  /// first(a) / a, from factor(a).
  static auto first_per_unit(const auto& factor) { return factor; }
  static auto second(const auto& b) { return b * b; }

  double operator()(double a, double b, double, double) const { return (a - b) * (a - b); }
  static LossSlopes slopes(double a, double b) {
    const double gap = a - b;
    return gap == 0 ? LossSlopes{} : LossSlopes{gap * gap, 2 * gap, -2 * gap};
  }
};

struct KlLoss {
  static constexpr bool kIsFactored = true;
  static constexpr bool kHasOwnFactor = true;
  static constexpr double kCrossWeight = 1;
  static constexpr double kNoise = 64;
  /// Added inside logarithms. It is POT's, so that the costs agree.
  static constexpr double kFloor = 1e-18;

  static auto factor(const auto& b) {
    using std::log;
    return log(b + kFloor);
  }
  static auto first_per_unit(const auto& factor) { return factor - 1; }
  static auto second(const auto& b) { return b; }

  double operator()(double a, double b, double log_a, double log_b) const {
    return a * (log_a - log_b) + (b - a);
  }
  static LossSlopes slopes(double a, double b) {
    const double log_ratio = std::log((a + kFloor) / (b + kFloor));
    return {a * log_ratio + (b - a), log_ratio - kFloor / (a + kFloor), 1 - a / (b + kFloor)};
  }
};

struct StructureTerm {
  Loss loss = Loss::power;
  double q = 2;

  /// Calls work(loss) with the loss as an object. Loops over entries belong inside `work`.
  template <class Work>
  decltype(auto) visit(Work work) const {
    if (loss == Loss::kl) return work(KlLoss{});
    if (q == 2) return work(SquaredLoss{});
    return work(PowerLoss{q});
  }

  /// The same for a factored loss, and nothing for the others.
  template <class Work>
  void visit_factored(Work work) const {
    visit([&](auto own) {
      if constexpr (own.kIsFactored) work(own);
    });
  }

  bool is_factored() const {
    return visit([](auto own) { return own.kIsFactored; });
  }
  /// Whether the loss is |a - b|^q: symmetric, and blind to a level that both structures share.
  bool compares_differences() const { return loss == Loss::power; }
  /// The loss between entries that differ by `gap`, if it compares differences.
  double of_difference(double gap) const { return absolute_power(gap, q); }
};

}  // namespace gromov
