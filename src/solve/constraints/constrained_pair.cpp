#include "solve/constraints/constrained_pair.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <utility>

#include "base/cancellation.h"
#include "base/checks.h"
#include "base/memory.h"
#include "base/power.h"
#include "problem/edge_term.h"
#include "problem/feature_space.h"
#include "problem/problem.h"
#include "solve/constraints/forbidden_pairs.h"
#include "transport/plans.h"

namespace gromov {
namespace {

/// Marks the forbidden pairs while the nodes are put in order.
constexpr double kForbidden = -1;
/// A chain of exchanges that avoids a forbidden pair has fewer links than there are nodes, so a
/// penalty of that many ranges of the gradient is enough, and a few raises reach it.
constexpr double kRaise = 16;
constexpr int kMostRaises = 8;
/// A soft plan is rounded onto its marginals at last, which spreads the rest of their error over
/// all pairs, whatever those cost.
constexpr double kSoftStrayMass = 1e-6;
/// exp(-50) is far below kStrayMass.
constexpr double kEntropicUnits = 50;
/// The matrices between the two graphs that are held beside the solver's.
constexpr double kOwnMatrices = 4;

std::array<double, 2> extremes_of(const Grid& structure) {
  std::array<double, 2> extremes{HUGE_VAL, -HUGE_VAL};
  for (int i = 0; i < structure.rows(); ++i) {
    const auto [least, most] =
        std::minmax_element(structure[i], structure[i] + structure.columns());
    extremes = {std::min(extremes[0], *least), std::max(extremes[1], *most)};
  }
  return extremes;
}

/// Without alpha. Nothing unless the cost compares edge data.
std::optional<EdgeTerm> edge_term_of(const PreparedPair& pair) {
  if (!pair.rows.edges && !pair.columns.edges) return {};
  std::optional<EdgeTerm> term(std::in_place);
  term->assign({pair.rows.edges.get(), pair.rows.weights},
               {pair.columns.edges.get(), pair.columns.weights}, pair.objective.beta);
  return term;
}

}  // namespace

bool has_constraints(const Matrix& feature_cost, std::span<const Landmark> landmarks) {
  return !landmarks.empty() || (feature_cost.array() == HUGE_VAL).any();
}

ConstrainedPair::ConstrainedPair(const Graph& g, const Graph& h, const FgwOptions& options,
                                 const Matrix& feature_cost, std::span<const Landmark> landmarks,
                                 bool is_matching, Threads threads)
    : options_(resolve_search(options)),
      threads_(threads),
      cost_(without_infinities(feature_cost)) {
  Objective objective = resolve_objective(options, g, h, cost_);
  require_memory_to_solve({&g, 1}, {&h, 1}, objective, 1);
  const auto nodes = static_cast<double>(g.size() + h.size());
  require_memory(
      sizeof(double) * (nodes * nodes + kOwnMatrices * static_cast<double>(g.size() * h.size())),
      concatenate("constraining graphs of ", g.size(), " and ", h.size(), " nodes"));
  forbidden_ =
      forbidden_pairs(g, h, feature_cost, landmarks,
                      is_matching ? Marginals{Marginals::Kind::matching} : objective.marginals);
  if (objective.node.kind != NodeCost::given) cost_ = node_cost_matrix(objective.node, g, h);
  require(cost_.allFinite(), "the costs between the features overflow; scale them down");
  if (objective.alpha == 1) {  // Half of the same problem has a node term to carry the penalty.
    cost_scale_ = 2;
    objective.alpha /= 2;
    objective.regularization /= 2;
    for (double& penalty : objective.marginals.penalty) penalty /= 2;
  }
  objective.node.kind = NodeCost::given;
  cost_ = forbidden_.select(kForbidden, cost_.cwiseMax(0));
  pair_ = prepare_pair(g, h, objective, cost_, options_.summaries(objective), threads);
  forbidden_ = pair_.given_cost.array() == kForbidden;
  cost_ = pair_.given_cost.cwiseMax(0);
  place_landmarks(landmarks);
}

void ConstrainedPair::place_landmarks(std::span<const Landmark> landmarks) {
  for (const auto [row, column] : landmarks) landmarks_.push_back({row, column, 1});
  if (pair_.swapped) transpose(landmarks_);
  landmarks_ = in_prepared_numbering(landmarks_, pair_.rows, pair_.columns);
  landmarks_.erase(std::unique(landmarks_.begin(), landmarks_.end()), landmarks_.end());
}

/// The structure term's gradient at a plan that has all its mass on the landmarks, as feature cost.
Matrix ConstrainedPair::landmark_guide() const {
  const PreparedGraph& g = pair_.rows;
  const PreparedGraph& h = pair_.columns;
  const int sides = g.is_symmetric() && h.is_symmetric() ? 1 : 2;
  Matrix guide = Matrix::Zero(g.size(), h.size());
  pair_.objective.structure.visit([&](auto loss) {
    for (const PlanEntry& landmark : landmarks_) {
      checkpoint();
      for (int side = 0; side < sides; ++side) {
        const double* c = g.side(side)[landmark.row];
        const double* d = h.side(side)[landmark.column];
        const double* c_factor = g.factor_side(side)[landmark.row];
        const double* d_factor = h.factor_side(side)[landmark.column];
        for (int i = 0; i < g.size(); ++i) {
          for (int j = 0; j < h.size(); ++j)
            guide(i, j) += loss(c[i], d[j], c_factor[i], d_factor[j]);
        }
      }
    }
  });
  if (std::optional<EdgeTerm> edges = edge_term_of(pair_)) {
    Grid gradient;
    gradient.assign_zeros(g.size(), h.size());
    edges->add_gradient(landmarks_, /*with_norms=*/true, gradient);
    for (int i = 0; i < g.size(); ++i) {
      for (int j = 0; j < h.size(); ++j) guide(i, j) += gradient[i][j] * sides / 2;
    }
  }
  const double alpha = pair_.objective.alpha;
  return guide * (2 * alpha / (1 - alpha) / sides / static_cast<double>(landmarks_.size()));
}

/// A few times the most by which two entries of a gradient can differ, as feature cost.
double ConstrainedPair::first_penalty() const {
  const Objective& objective = pair_.objective;
  double largest_loss = 0;
  for (const double a : extremes_of(pair_.rows.structure)) {
    for (const double b : extremes_of(pair_.columns.structure)) {
      largest_loss =
          std::max(largest_loss,
                   objective.structure.visit([&](auto loss) { return loss.slopes(a, b).value; }));
    }
  }
  if (const auto edges = edge_term_of(pair_)) largest_loss += edges->largest_cost();
  const double beside_nodes =
      2 * objective.alpha * largest_loss + kEntropicUnits * objective.regularization;
  const double range = cost_.maxCoeff() + beside_nodes / (1 - objective.alpha);
  return range > 0 ? 2 * range : 1;
}

void ConstrainedPair::set_cost(const Matrix& allowed_cost, double penalty) {
  require(std::isfinite(penalty), "the costs are too large to forbid pairs; scale them down");
  pair_.given_cost = forbidden_.select(penalty, allowed_cost);
}

Solution ConstrainedPair::solve(Search search, const Plan& init) {
  const bool is_guided = !landmarks_.empty() && pair_.objective.alpha > 0;
  const Matrix guided_cost = is_guided ? Matrix(cost_ + landmark_guide()) : Matrix();
  const SearchOptions descent = options_.at(Effort::fast);
  Solution best;
  std::int64_t iterations = 0;
  const auto keep_if_better = [&](Solution found) {
    iterations += found.iterations;
    if (best.plan.empty() || found.optimal || found.cost < best.cost) best = std::move(found);
  };
  if (is_guided && !init.empty()) keep_if_better(solve_within_constraints(search, descent, init));
  // Each effort is run in turn, so that more of it never gives a higher cost.
  for (const Effort effort : {Effort::fast, Effort::balanced, Effort::thorough}) {
    if (effort > options_.effort || best.optimal) break;
    if (!is_guided) {
      keep_if_better(solve_within_constraints(search, options_.at(effort), init));
      continue;
    }
    set_cost(guided_cost, 2 * first_penalty());
    Solution guided = search(pair_, options_.at(effort), threads_, {});
    iterations += guided.iterations;
    trace_.add("guided: ", guided.trace);
    keep_if_better(solve_within_constraints(search, descent, std::move(guided.plan)));
  }
  best.cost *= cost_scale_;
  best.distance = root(best.cost, pair_.objective.structure.q);
  best.iterations = iterations;
  best.trace = std::exchange(trace_, {});
  for (TracedStart& start : best.trace.starts) start.cost *= cost_scale_;
  return best;
}

Solution ConstrainedPair::solve_within_constraints(Search search, SearchOptions options,
                                                   Plan start) {
  double penalty = first_penalty();
  std::int64_t iterations = 0;
  for (int raises = 0; raises <= kMostRaises; ++raises, penalty *= kRaise) {
    set_cost(cost_, penalty);
    Solution solution = search(pair_, options, threads_, start);
    solution.iterations = iterations += solution.iterations;
    trace_.add("", solution.trace);
    double stray = 0;
    double total = 0;
    for (const auto [row, column, mass] : solution.plan) {
      stray += forbidden_(row, column) ? mass : 0;
      total += mass;
    }
    if (stray <= (pair_.objective.is_exact() ? kStrayMass : kSoftStrayMass) * total) {
      if (stray > 0) drop_strays(solution, stray * penalty * (1 - pair_.objective.alpha));
      return solution;
    }
    start = std::move(solution.plan);
    options.tolerance.reset();  // A loose one leaves strays that no penalty removes.
  }
  refuse("the search found no plan that meets the constraints; raise max_iterations");
}

void ConstrainedPair::drop_strays(Solution& solution, double stray_cost) {
  std::erase_if(solution.plan,
                [&](const PlanEntry& entry) { return forbidden_(entry.row, entry.column); });
  solution.cost = std::max(0.0, solution.cost - stray_cost);
  if (!pair_.objective.is_exact()) return;
  // Subtracting would cost a sparse plan's cost its accuracy near 0.
  Problem problem(threads_);
  problem.assign(pair_.rows, pair_.columns, pair_.objective, view_of(cost_));
  solution.cost = problem.accurate_value(solution.plan);
}

}  // namespace gromov
