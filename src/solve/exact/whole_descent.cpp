#include "solve/exact/whole_descent.h"

#include <bit>
#include <cmath>
#include <utility>

#include "kernels/dispatch.h"
#include "problem/edge_term.h"
#include "transport/plans.h"

namespace gromov {
namespace {

/// Keeps the reciprocal of the structure term's weight finite.
constexpr double kLeastAlpha = 1e-100;

int rounded_up(int value, int multiple) { return (value + multiple - 1) / multiple * multiple; }

std::int64_t sum_of_squares(const PreparedGraph& graph) {
  return std::llround(graph.mean_square * graph.size() * graph.size());
}

bool has_square_loss(const Problem& problem) {
  const Objective& objective = problem.objective();
  return objective.structure.is_factored() && objective.structure.compares_differences() &&
         objective.alpha >= kLeastAlpha;
}

/// The integer costs span only what the structure term can change.
bool has_minor_edge_term(const Problem& problem) {
  const EdgeTerm* edges = problem.edge_term();
  return edges == nullptr || edges->largest_cost() <= problem.objective().alpha *
                                                          problem.g().largest_whole_number *
                                                          problem.h().largest_whole_number;
}

}  // namespace

bool WholeDescent::assign(Problem& problem, LinearSolver& solver) {
  const PreparedGraph& g = problem.g();
  const PreparedGraph& h = problem.h();
  const int n = g.size();
  const int m = h.size();
  if (!SmallSimplex::fits(n, m) || !solver.supplies().is_uniform() || !has_square_loss(problem) ||
      !g.is_symmetric() || !h.is_symmetric() || g.largest_whole_number <= 0 ||
      h.largest_whole_number <= 0 || !has_minor_edge_term(problem)) {
    return false;
  }
  const int largest_td = m * h.largest_whole_number;
  const auto largest_ctd = static_cast<std::uint64_t>(largest_td) * n * g.largest_whole_number;
  pair_.headroom = WholePair::kProductBits - static_cast<int>(std::bit_width(largest_ctd));
  if (largest_td > INT16_MAX || pair_.headroom < 0) return false;

  problem_ = &problem;
  solver_ = &solver;
  squares_ = sum_of_squares(g) * m * m + sum_of_squares(h) * n * n;
  if (has_edges()) with_edges_.assign(problem.linear());
  pair_.linear = (has_edges() ? std::as_const(with_edges_) : problem.linear()).view();
  pair_.weight = 2 * problem.cross_weight() * problem.objective().alpha / (n * m);
  pair_.flow_shift = MaskTree::kSlotBits + solver.supplies().perturbation_bits();

  const int tiled_rows = rounded_up(n, WholePair::kTileRows);
  const int paired_rows = (n + 1) / 2;
  shorts_.reshape(tiled_rows, n);
  ints_.reshape(m + paired_rows + tiled_rows + 2 * n, rounded_up(m, MaskTree::kCostPadding));
  auto take = [&, used = 0](int rows) mutable {
    return View<std::int32_t>{ints_[std::exchange(used, used + rows)], rows, m, ints_.columns()};
  };
  pair_.c = shorts_.view();
  pair_.d = take(m);
  pair_.td = take(paired_rows);
  pair_.ctd = take(tiled_rows);
  pair_.constant = take(n);
  pair_.cost = take(n);
  kernels<WholeNumberKernels>().convert(g.structure.view(), h.structure.view(), pair_);
  return true;
}

void WholeDescent::start(const Grid& cost) {
  SmallSimplex& simplex = solver_->lend_small_simplex();
  simplex.optimise(cost.view());
  tree_ = &simplex.tree();
  value_ = evaluate();
  std::swap(plan_, trial_);
  kernels<WholeNumberKernels>().set_constant(pair_, *tree_);
}

std::optional<double> WholeDescent::step(double tolerance) {
  if (kernels<WholeNumberKernels>().optimise(pair_, *tree_) == 0) return 0;
  const double value = evaluate();
  if (value >= value_ - tolerance) return trial_ == plan_ ? std::optional(0.0) : std::nullopt;
  std::swap(plan_, trial_);
  if (has_edges()) kernels<WholeNumberKernels>().set_constant(pair_, *tree_);
  return std::exchange(value_, value) - value;
}

void WholeDescent::finish(Grid& gradient) {
  gradient.reshape(tree_->rows, tree_->columns);
  kernels<WholeNumberKernels>().write_gradient(pair_, gradient.view());
  solver_->take_back_at(plan_);
}

bool WholeDescent::is_accurate() const {
  return !has_edges() || value_ >= problem_->edge_term()->norms_at_weights();
}

double WholeDescent::evaluate() {
  trial_.resize(tree_->rows + tree_->columns);
  const VertexSums sums = kernels<WholeNumberKernels>().multiply(pair_, *tree_, trial_.data());
  trial_.resize(sums.entries);
  const double quanta = tree_->rows * tree_->columns;
  const double structure = static_cast<double>(squares_ - 2 * sums.ctdt) / (quanta * quanta);
  return (has_edges() ? evaluate_with_edges() : sums.linear) +
         problem_->objective().alpha * structure;
}

double WholeDescent::evaluate_with_edges() {
  const Grid& linear = problem_->linear();
  with_edges_.assign(linear);
  problem_->add_edge_gradient(trial_, with_edges_);
  const double twice =
      inner_product(linear.view(), trial_) + inner_product(with_edges_.view(), trial_);
  return problem_->edge_term()->norms_at_weights() + twice / 2;
}

}  // namespace gromov
