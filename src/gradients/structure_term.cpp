#include "gradients/structure_term.h"

#include <algorithm>
#include <cmath>

#include "base/cancellation.h"
#include "base/power.h"

namespace gromov {
namespace {

/// What Loss::kl adds inside logarithms.
constexpr double kKlFloor = 1e-18;
/// The rows of a matrix product between two checkpoints.
constexpr Index kProductRows = 32;

/// A loss between entries a and b, with its derivatives.
struct EntryLoss {
  double value = 0;
  double by_a = 0;
  double by_b = 0;
};

EntryLoss power_loss(double a, double b, double q) {
  const double gap = a - b;
  if (gap == 0) return {};
  const double value = absolute_power(gap, q);
  const double slope = q == 2 ? 2 * gap : q * value / gap;
  return {value, slope, -slope};
}

EntryLoss kl_loss(double a, double b) {
  const double log_ratio = std::log((a + kKlFloor) / (b + kKlFloor));
  return {a * log_ratio + (b - a), log_ratio - kKlFloor / (a + kKlFloor), 1 - a / (b + kKlFloor)};
}

template <class LossOf>
StructureTerm sum_over_entry_pairs(const Matrix& c, const Matrix& d, const Plan& plan,
                                   LossOf loss_of) {
  StructureTerm term{0, Matrix::Zero(c.rows(), c.cols()), Matrix::Zero(d.rows(), d.cols())};
  for (const auto& [i, j, mass] : plan) {
    checkpoint();
    for (const auto& [k, l, other_mass] : plan) {
      const EntryLoss loss = loss_of(c(i, k), d(j, l));
      const double both = mass * other_mass;
      term.value += both * loss.value;
      term.by_c(i, k) += both * loss.by_a;
      term.by_d(j, l) += both * loss.by_b;
    }
  }
  return term;
}

void add_power_columns(const Matrix& c, const Matrix& d, const Plan& plan, double q, Matrix& sum) {
  for (Index i = 0; i < sum.rows(); ++i) {
    for (const auto& [k, l, mass] : plan) {
      checkpoint();
      const auto gaps = d.row(l).array() - c(k, i);
      if (q == 1) {
        sum.row(i).array() += mass * gaps.abs();
      } else {
        for (Index j = 0; j < sum.cols(); ++j) sum(i, j) += mass * absolute_power(gaps[j], q);
      }
    }
  }
}

/// For a loss of the form first(a) + second(b) - a cross(b) (Peyre, Cuturi, Solomon 2016). The
/// functions take rows.
template <class First, class Second, class Cross>
void add_factored_columns(const Matrix& c, const Matrix& d, const Plan& plan, First first,
                          Second second, Cross cross, Matrix& sum) {
  Eigen::RowVectorXd c_terms = Eigen::RowVectorXd::Zero(c.cols());
  Eigen::RowVectorXd d_terms = Eigen::RowVectorXd::Zero(d.cols());
  Matrix moved = Matrix::Zero(c.rows(), d.cols());
  for (const auto& [k, l, mass] : plan) {
    checkpoint();
    c_terms.array() += mass * first(c.row(k).array());
    d_terms.array() += mass * second(d.row(l).array());
    moved.row(k).array() += mass * cross(d.row(l).array());
  }
  sum.colwise() += c_terms.transpose();
  sum.rowwise() += d_terms;
  for (Index i = 0; i < sum.rows(); i += kProductRows) {
    checkpoint();
    const Index rows = std::min(kProductRows, sum.rows() - i);
    sum.middleRows(i, rows).noalias() -= c.middleCols(i, rows).transpose() * moved;
  }
}

/// Adds sum_kl loss(C_ki, D_lj) T_kl at each (i, j).
void add_columns(const Matrix& c, const Matrix& d, const Plan& plan, const Objective& objective,
                 Matrix& sum) {
  if (objective.variant.loss == Loss::kl) {
    add_factored_columns(
        c, d, plan, [](auto a) { return a * ((a + kKlFloor).log() - 1); }, [](auto b) { return b; },
        [](auto b) { return (b + kKlFloor).log(); }, sum);
  } else if (objective.q == 2) {
    // Taking out a level common to both matrices keeps an offset from costing digits.
    const double level = c.mean();
    const auto square = [](auto entries) { return entries.square(); };
    add_factored_columns(
        c.array() - level, d.array() - level, plan, square, square, [](auto b) { return 2 * b; },
        sum);
  } else {
    add_power_columns(c, d, plan, objective.q, sum);
  }
}

}  // namespace

StructureTerm structure_term(const Matrix& c, const Matrix& d, const Plan& plan,
                             const Objective& objective) {
  if (objective.variant.loss == Loss::kl) return sum_over_entry_pairs(c, d, plan, kl_loss);
  return sum_over_entry_pairs(
      c, d, plan, [q = objective.q](double a, double b) { return power_loss(a, b, q); });
}

Matrix structure_term_by_plan(const Matrix& c, const Matrix& d, const Plan& plan,
                              const Objective& objective) {
  Matrix sum = Matrix::Zero(c.rows(), d.rows());
  add_columns(c, d, plan, objective, sum);
  if (c == c.transpose() && d == d.transpose()) return 2 * sum;
  add_columns(c.transpose(), d.transpose(), plan, objective, sum);
  return sum;
}

}  // namespace gromov
