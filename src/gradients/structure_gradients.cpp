#include "gradients/structure_gradients.h"

#include <algorithm>
#include <cmath>

#include "base/cancellation.h"
#include "base/power.h"
#include "kernels/product.h"

namespace gromov {
namespace {

StructureGradients sum_over_entry_pairs(const Matrix& c, const Matrix& d, const Plan& plan,
                                        auto own_loss) {
  StructureGradients term{0, Matrix::Zero(c.rows(), c.cols()), Matrix::Zero(d.rows(), d.cols())};
  for (const auto& [i, j, mass] : plan) {
    checkpoint();
    for (const auto& [k, l, other_mass] : plan) {
      const LossSlopes loss = own_loss.slopes(c(i, k), d(j, l));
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

void add_factored_columns(const Matrix& c, const Matrix& d, const Plan& plan, auto loss,
                          Matrix& sum) {
  Eigen::RowVectorXd c_terms = Eigen::RowVectorXd::Zero(c.cols());
  Eigen::RowVectorXd d_terms = Eigen::RowVectorXd::Zero(d.cols());
  Matrix moved = Matrix::Zero(c.rows(), d.cols());
  for (const auto& [k, l, mass] : plan) {
    checkpoint();
    const auto a = c.row(k).array();
    const auto b = d.row(l).array();
    c_terms.array() += mass * (a * loss.first_per_unit(loss.factor(a)));
    d_terms.array() += mass * loss.second(b);
    moved.row(k).array() += mass * (loss.kCrossWeight * loss.factor(b));
  }
  sum.colwise() += c_terms.transpose();
  sum.rowwise() += d_terms;
  sum -= matrix_product(c.transpose(), moved);
}

/// Adds sum_kl loss(C_ki, D_lj) T_kl at each (i, j).
void add_columns(const Matrix& c, const Matrix& d, const Plan& plan, const StructureTerm& term,
                 Matrix& sum) {
  if (!term.is_factored()) return add_power_columns(c, d, plan, term.q, sum);
  term.visit_factored([&](auto loss) {
    if (!term.compares_differences()) return add_factored_columns(c, d, plan, loss, sum);
    // Taking out a level common to both matrices keeps an offset from costing digits.
    const double level = c.mean();
    add_factored_columns(c.array() - level, d.array() - level, plan, loss, sum);
  });
}

}  // namespace

StructureGradients structure_gradients(const Matrix& c, const Matrix& d, const Plan& plan,
                                       const StructureTerm& term) {
  return term.visit([&](auto loss) { return sum_over_entry_pairs(c, d, plan, loss); });
}

Matrix structure_term_by_plan(const Matrix& c, const Matrix& d, const Plan& plan,
                              const StructureTerm& term) {
  Matrix sum = Matrix::Zero(c.rows(), d.rows());
  add_columns(c, d, plan, term, sum);
  if (c == c.transpose() && d == d.transpose()) return 2 * sum;
  add_columns(c.transpose(), d.transpose(), plan, term, sum);
  return sum;
}

}  // namespace gromov
