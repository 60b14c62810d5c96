#include "problem/tiny_costs.h"

#include <algorithm>
#include <cmath>

#include "base/power.h"
#include "base/power_mean.h"
#include "problem/edge_term.h"

namespace gromov {
namespace {

/// Above this, the small terms of a cost are still far from underflow.
constexpr double kLeastScale = 1e-150;

Matrix copy_of(const Grid& grid) {
  return Eigen::Map<const Matrix, 0, Eigen::OuterStride<>>(
      grid[0], grid.rows(), grid.columns(), Eigen::OuterStride<>(grid.view().stride));
}

double largest_in(const Grid& a, const Grid& b) {
  return std::max(copy_of(a).cwiseAbs().maxCoeff(), copy_of(b).cwiseAbs().maxCoeff());
}

}  // namespace

std::optional<MagnifiedPair> magnify_if_tiny(const PreparedGraph& g, const PreparedGraph& h,
                                             const Objective& objective, Summaries summaries) {
  const double q = objective.structure.q;
  const bool has_features =
      objective.node.kind == NodeCost::euclidean && objective.node.label_columns == 0;
  if (absolute_power(std::sqrt(g.mean_square + h.mean_square), q) >= kLeastScale) return {};
  if (objective.node.kind != NodeCost::none && !has_features) return {};
  if (g.edges || h.edges) return {};
  if (!objective.is_exact() || !objective.structure.compares_differences()) return {};

  // A feature distance d counts like a structure gap of d^(power / q).
  const double exponent = objective.node.power / q;
  double unit = largest_in(g.structure, h.structure);
  if (has_features) unit = std::max(unit, std::pow(largest_in(g.node_data, h.node_data), exponent));
  const double feature_unit = std::pow(unit, 1 / exponent);
  if (unit == 0 || (has_features && feature_unit == 0) || absolute_power(unit, q) >= kLeastScale) {
    return {};
  }
  const auto magnified = [&](const PreparedGraph& small) {
    NodeData nodes{.weights = Vector::Map(small.weights.data(), small.size())};
    if (has_features) nodes.features = copy_of(small.node_data).transpose() / feature_unit;
    return prepare(Graph(copy_of(small.structure) / unit, std::move(nodes)), objective, summaries);
  };
  return MagnifiedPair{magnified(g), magnified(h)};
}

double distance_of(const Plan& plan, double cost, const Problem& problem) {
  const Objective& objective = problem.objective();
  const double q = objective.structure.q;
  const std::size_t vertex_entries = problem.g().size() + problem.h().size();
  if (cost >= kLeastAccurateCost || !objective.is_exact() ||
      !objective.structure.compares_differences() || plan.size() > 8 * vertex_entries + 1000) {
    return root(cost, q);
  }
  PowerMean sum(q);
  if (const EdgeTerm* edges = problem.edge_term()) sum.add(1, root(edges->value(plan), q));
  for (const auto [i, j, mass] : plan) {
    checkpoint();
    for (const auto [k, l, other_mass] : plan) {
      const double gap = problem.g().structure[i][k] - problem.h().structure[j][l];
      if (gap != 0 && objective.alpha > 0) sum.add(objective.alpha * mass * other_mass, gap);
    }
    if (objective.node.kind != NodeCost::euclidean || objective.node.label_columns > 0) {
      sum.add(mass, root(problem.linear()[i][j], q));
      continue;
    }
    PowerMean length(2);
    for (int column = 0; column < problem.g().node_data.rows(); ++column) {
      length.add(1, problem.g().node_data[column][i] - problem.h().node_data[column][j]);
    }
    sum.add((1 - objective.alpha) * mass, std::pow(length.value(), objective.node.power / q));
  }
  return sum.value();
}

bool is_resolved(double cost, const Problem& problem) {
  const double noise = problem.noise(0);
  // Errors in the last digits of differences are squared; those of the KL loss are not.
  const double rounding = problem.objective().structure.compares_differences() ? 1e-12 : 1;
  return cost <= rounding * noise || noise <= 1e-6 * cost;
}

}  // namespace gromov
