#pragma once

#include <cstdint>
#include <optional>

#include "kernels/whole_numbers.h"
#include "problem/problem.h"
#include "transport/linear_solver.h"

namespace gromov {

/// A descent's full steps, from vertex to vertex, for small graphs with equal weights and whole
/// numbers as their structures, such as hop counts. The structure term is then exact in 16- and
/// 32-bit integers, of which a vector holds many. Descent takes over where this ends.
class WholeDescent {
 public:
  /// Returns whether the problem is of that kind. The solver has its marginals, and both outlive
  /// their use.
  bool assign(Problem& problem, LinearSolver& solver);

  /// Goes from the solver's new basis to the optimal plan for the cost.
  void start(const Grid& cost);

  /// Goes to the vertex that is best for the gradient, and returns the gain. If that is another
  /// vertex and gains no more than `tolerance`, it returns nothing, and only the old plan() is
  /// valid.
  std::optional<double> step(double tolerance);

  /// Gives the solver its basis back.
  void finish(Grid& gradient);

  const Plan& plan() const { return plan_; }
  double value() const { return value_; }
  /// Whether value() has all its digits. Only the edge term, which is a difference, can lose some.
  bool is_accurate() const;

 private:
  bool has_edges() const { return problem_->edge_term() != nullptr; }

  /// Of the tree's vertex, which goes to `trial_`.
  double evaluate();
  /// Its node and edge terms, whose gradient goes to `with_edges_`.
  double evaluate_with_edges();

  Problem* problem_ = nullptr;
  LinearSolver* solver_ = nullptr;
  MaskTree* tree_ = nullptr;
  WholePair pair_{};
  GridOf<std::int16_t> shorts_;
  GridOf<std::int32_t> ints_;
  std::int64_t squares_ = 0;  ///< The structure term's separable part, in quanta squared.
  Grid with_edges_;
  Plan plan_;
  Plan trial_;
  double value_ = 0;
};

}  // namespace gromov
