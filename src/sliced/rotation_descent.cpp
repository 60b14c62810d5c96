#include "sliced/rotation_descent.h"

#include <algorithm>
#include <cstddef>
#include <deque>
#include <utility>
#include <vector>

#include "base/cancellation.h"
#include "kernels/product.h"

namespace gromov {
namespace {

constexpr std::size_t kRememberedSteps = 8;
constexpr double kFirstAngle = 0.1;
constexpr double kLargestAngle = 1;
constexpr int kMaxBacktracks = 12;
constexpr double kSufficientDecrease = 1e-4;

double inner(const Matrix& a, const Matrix& b) { return a.cwiseProduct(b).sum(); }

/// The part of `change` that keeps the rows of `rotation` orthonormal, to first order.
Matrix tangent(const Matrix& rotation, const Matrix& change) {
  const Matrix overlap = matrix_product(change, rotation.transpose());
  return change - matrix_product(Matrix(0.5 * (overlap + overlap.transpose())), rotation);
}

/// The latest steps and what each did to the gradient, from which L-BFGS estimates the curvature.
class History {
 public:
  bool empty() const { return steps_.empty(); }
  void clear() { steps_.clear(); }

  void add(Matrix move, Matrix change) {
    const double curvature = inner(move, change);
    if (!(curvature > 0)) return;
    if (steps_.size() == kRememberedSteps) steps_.pop_back();
    steps_.push_front({std::move(move), std::move(change), curvature});
  }

  /// The two-loop recursion.
  Matrix newton_step(const Matrix& gradient) const {
    if (empty()) return gradient * (-kFirstAngle / gradient.norm());
    Matrix step = -gradient;
    std::vector<double> shares;
    for (const Step& past : steps_) {
      shares.push_back(inner(past.move, step) / past.curvature);
      step -= shares.back() * past.change;
    }
    step *= steps_.front().curvature / steps_.front().change.squaredNorm();
    for (std::size_t k = steps_.size(); k-- > 0;) {
      const Step& past = steps_[k];
      step += (shares[k] - inner(past.change, step) / past.curvature) * past.move;
    }
    return step;
  }

 private:
  struct Step {
    Matrix move;
    Matrix change;
    double curvature;
  };
  std::deque<Step> steps_;  ///< Newest first.
};

struct Iterate {
  Matrix rotation;
  Matrix gradient;  ///< Riemannian.
  double cost;

  Iterate(const RotationCost& cost_of, Matrix at)
      : rotation(std::move(at)), cost(cost_of(rotation, gradient)) {
    gradient = tangent(rotation, gradient);
  }
};

/// Shortens `step` until it lowers the cost enough (Armijo's rule). Returns `from` if none does.
Iterate backtrack(const RotationCost& cost_of, const Iterate& from, Matrix step) {
  step *= std::min(1.0, kLargestAngle / step.norm());
  for (int trial = 0; trial < kMaxBacktracks; ++trial) {
    const double slope = inner(from.gradient, step);
    if (!(slope < 0)) break;
    Iterate next(cost_of, orthonormal_rows(from.rotation + step));
    const double rise = next.cost - from.cost;
    if (rise <= kSufficientDecrease * slope) return next;
    step *= std::clamp(-slope / (2 * (rise - slope)), 0.05, 0.5);  // The parabola's minimum.
  }
  return from;
}

}  // namespace

Matrix orthonormal_rows(Matrix rows) {
  for (Index i = 0; i < rows.rows(); ++i) {
    checkpoint();
    for (Index k = 0; k < i; ++k) rows.row(i) -= rows.row(i).dot(rows.row(k)) * rows.row(k);
    rows.row(i).normalize();
  }
  return rows;
}

FoundRotation descend(const RotationCost& cost_of, Matrix start, const RotationLimits& limits) {
  Iterate current(cost_of, std::move(start));
  History history;
  // One small gain may be a kink, where two points swap places, or a stale curvature.
  int small_gains = 0;
  const auto finished = [&] {
    return small_gains == 2 || !(current.cost > limits.negligible && current.gradient.norm() > 0);
  };
  for (int iteration = 0; iteration < limits.max_iterations && !finished(); ++iteration) {
    Iterate next = backtrack(cost_of, current,
                             tangent(current.rotation, history.newton_step(current.gradient)));
    const double gain = current.cost - next.cost;
    small_gains = gain > limits.tolerance * current.cost ? 0 : small_gains + 1;
    if (gain == 0) history.clear();
    history.add(tangent(next.rotation, next.rotation - current.rotation),
                next.gradient - tangent(next.rotation, current.gradient));
    current = std::move(next);
  }
  const bool converged = finished();
  return {std::move(current.rotation), current.cost, converged};
}

}  // namespace gromov
