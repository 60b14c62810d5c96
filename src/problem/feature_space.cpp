#include "problem/feature_space.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "base/cancellation.h"
#include "base/checks.h"
#include "base/interleaved_sum.h"
#include "base/memory.h"
#include "base/random.h"
#include "kernels/matrix_updates.h"

namespace gromov {
namespace {

/// Unlike Eigen's, this sum has the same bits wherever the values lie in memory.
double sum_of(const auto& values) {
  return interleaved_sum(static_cast<int>(values.size()), [&](int k) { return values[k]; });
}

Grid data_of_all(const NodeTerm& term, const Graph& graph) {
  std::vector<int> nodes(graph.size());
  std::iota(nodes.begin(), nodes.end(), 0);
  Grid data;
  term.gather(graph, nodes, data);
  return data;
}

}  // namespace

Eigen::RowVectorXd feature_point(NodeCost kind, const Graph& graph, Index node) {
  Eigen::RowVectorXd point = graph.features().row(node).array() + 0.0;
  if (kind == NodeCost::euclidean) return point;
  if (kind == NodeCost::kl) point = point.array().max(0.0) + kPseudocount;
  const double largest = point.cwiseAbs().maxCoeff();
  if (largest > 0) point /= largest;
  if (kind == NodeCost::kl) return (point * (2 / sum_of(point))).cwiseSqrt();
  const Index size = point.size();
  if (kind == NodeCost::correlation) point.array() -= sum_of(point) / static_cast<double>(size);
  const double square = sum_of(point.cwiseAbs2());
  if (square > 0) point /= std::sqrt(2 * square);
  // A node without a direction takes one at right angles to all others. Centred points leave the
  // diagonal free, whereas the cosine needs one more axis.
  if (kind == NodeCost::cosine) {
    point.conservativeResize(size + 1);
    point[size] = square > 0 ? 0 : std::sqrt(0.5);
  } else if (square == 0) {
    point.setConstant(std::sqrt(0.5 / static_cast<double>(size)));
  }
  return point;
}

int feature_point_size(NodeCost kind, const Graph& graph) {
  return static_cast<int>(graph.features().cols()) + (kind == NodeCost::cosine ? 1 : 0);
}

Matrix feature_points(NodeCost kind, const Graph& graph) {
  Matrix points(graph.size(), feature_point_size(kind, graph));
  for (Index node = 0; node < graph.size(); ++node) {
    if (node % 256 == 0) checkpoint();
    points.row(node) = feature_point(kind, graph, node);
  }
  return points;
}

void require_in_domain(NodeCost kind, const Graph& graph, const std::string& name) {
  require(kind != NodeCost::correlation || graph.features().cols() > 1, name,
          " has only one feature, but feature_metric 'correlation' needs several");
  if (kind != NodeCost::kl) return;
  for (Index node = 0; node < graph.size(); ++node) {
    if (graph.weights()[node] == 0) continue;
    const double least = graph.features().row(node).minCoeff();
    require(least >= 0, name, " has a negative feature (", least, ") in row ", node,
            ", but feature_metric 'kl' compares counts; give it the raw counts");
  }
}

double divergence(const Eigen::RowVectorXd& from, const Eigen::RowVectorXd& to) {
  return std::max(0.0, interleaved_sum(static_cast<int>(from.size()), [&](int k) {
                    return from[k] * from[k] * std::log(from[k] / to[k]);
                  }));
}

double divergence_per_square(const Matrix& from, const Matrix& to) {
  constexpr int kDraws = 256;
  Random random(0);
  double divergences = 0;
  double squares = 0;
  for (int draw = 0; draw < kDraws; ++draw) {
    const Eigen::RowVectorXd a = from.row(random.below(static_cast<int>(from.rows())));
    const Eigen::RowVectorXd b = to.row(random.below(static_cast<int>(to.rows())));
    divergences += divergence(a, b);
    squares += (a - b).squaredNorm();
  }
  return squares > 0 && divergences > 0 ? divergences / squares : 1;
}

void fill_divergences(Grid& out, const Grid& from, const Grid& to) {
  constexpr int kBand = 128;
  Grid squares;
  Grid logarithms;
  std::vector<double> own(from.columns());
  for (int first = 0; first < from.rows(); first += kBand) {
    checkpoint();
    const int band = std::min(kBand, from.rows() - first);
    squares.assign_zeros(band, from.columns());
    logarithms.assign_zeros(band, to.columns());
    for (int k = 0; k < band; ++k) {
      // In the order of the product's own sum, so that the two cancel.
      for (int i = 0; i < from.columns(); ++i) {
        const double value = from[first + k][i];
        squares[k][i] = value * value;
        own[i] += squares[k][i] * std::log(value);
      }
      for (int j = 0; j < to.columns(); ++j) logarithms[k][j] = std::log(to[first + k][j]);
    }
    add_transposed_product(out, squares.view(), logarithms.view());
  }
  for (int i = 0; i < out.rows(); ++i) {
    for (int j = 0; j < out.columns(); ++j) out[i][j] = std::max(0.0, own[i] - out[i][j]);
  }
}

Matrix node_cost_matrix(const NodeTerm& term, const Graph& g, const Graph& h) {
  require_memory(2.0 * sizeof(double) * static_cast<double>(g.size() * h.size()),
                 concatenate("the costs between ", g.size(), " and ", h.size(), " nodes"));
  Grid cost;
  cost.assign_zeros(static_cast<int>(g.size()), static_cast<int>(h.size()));
  term.fill(cost, 1, data_of_all(term, g), data_of_all(term, h), {});
  return Eigen::Map<const Matrix, 0, Eigen::OuterStride<>>(
      cost[0], g.size(), h.size(), Eigen::OuterStride<>(cost.view().stride));
}

FgwOptions for_given_cost(FgwOptions options) {
  options.feature_metric = FeatureMetric::automatic;
  options.feature_power.reset();
  return options;
}

Matrix without_infinities(const Matrix& feature_cost) {
  return (feature_cost.array() == HUGE_VAL).select(0.0, feature_cost);
}

const char* name_of(NodeCost kind) {
  if (kind == NodeCost::cosine) return "cosine";
  if (kind == NodeCost::correlation) return "correlation";
  if (kind == NodeCost::kl) return "kl";
  return kind == NodeCost::hamming ? "hamming" : "euclidean";
}

void refuse_normalised_features(NodeCost kind, const char* function) {
  require(!NodeTerm{kind}.normalises_features(), function, " cannot use feature_metric '",
          name_of(kind), "'; normalise the features yourself, and use 'euclidean'");
}

}  // namespace gromov
