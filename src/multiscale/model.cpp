#include "multiscale/model.h"

#include <map>
#include <utility>

#include "base/checks.h"
#include "multiscale/points.h"
#include "problem/feature_space.h"

namespace gromov::multiscale {
namespace {

constexpr int kLabelAxes = 64;

/// Points whose squared distance is the number of labels that differ. Each label has an axis of its
/// own, or if there are too many a pseudo-random corner of a cube, and that number is then rough.
std::array<Matrix, 2> labels_as_points(const LabelMatrix& first, const LabelMatrix& second) {
  std::map<std::pair<Index, std::int64_t>, Index> axes;
  for (const LabelMatrix* labels : {&first, &second}) {
    for (Index k = 0; k < labels->size() && axes.size() <= kLabelAxes; ++k) {
      axes.try_emplace({k % labels->cols(), labels->data()[k]}, std::ssize(axes));
    }
  }
  const double half_edge = std::sqrt(0.5 / kLabelAxes);
  const auto place = [&](const LabelMatrix& labels) {
    Matrix points = Matrix::Zero(labels.rows(), std::min<Index>(std::ssize(axes), kLabelAxes));
    for (Index node = 0; node < labels.rows(); ++node) {
      if (node % kBand == 0) checkpoint();
      for (Index column = 0; column < labels.cols(); ++column) {
        if (axes.size() <= kLabelAxes) {
          points(node, axes.at({column, labels(node, column)})) = std::sqrt(0.5);
          continue;
        }
        const std::uint64_t corner = extend_hash(column, labels(node, column));
        for (int axis = 0; axis < kLabelAxes; ++axis) {
          points(node, axis) += (corner >> axis & 1) == 1 ? half_edge : -half_edge;
        }
      }
    }
    return points;
  };
  return {place(first), place(second)};
}

/// Centres the points and scales them to a mean squared distance of about 1. Returns that scale.
double normalise(const std::array<const Matrix*, 2>& points, const DistancePair& graphs,
                 std::array<NodePoints, 2>& nodes) {
  Eigen::RowVectorXd centre = Eigen::RowVectorXd::Zero(points[0]->cols());
  const auto for_each_node = [&](int side, auto visit) {
    const Vector& weights = graphs[side].graph().weights();
    for (int node = 0; node < weights.size(); ++node) {
      if (node % kBand == 0) checkpoint();
      visit(node, weights[node], points[side]->row(node));
    }
  };
  for_each_node(0, [&](int, double weight, const auto& point) { centre += weight * point; });
  double variance = 0;
  for (const int side : {0, 1}) {
    for_each_node(side, [&](int, double weight, const auto& point) {
      variance += weight * (point - centre).squaredNorm();
    });
  }
  const double scale = variance > 0 ? std::sqrt(variance) : 1;
  for (const int side : {0, 1}) {
    FloatGrid& data = nodes[side].data;
    data.assign_zeros(static_cast<int>(points[side]->rows()), static_cast<int>(centre.size()));
    for_each_node(side, [&](int node, double, const auto& point) {
      for (int k = 0; k < data.columns(); ++k)
        data[node][k] = as_coordinate((point[k] - centre[k]) / scale);
    });
  }
  return scale;
}

/// Sets the nodes' data, and the model's exponent and weight for them.
void add_node_term(const DistancePair& graphs, const Objective& objective, Modelled& modelled) {
  const Graph& g = graphs[0].graph();
  const Graph& h = graphs[1].graph();
  Model& model = modelled.model;
  require(objective.node.label_columns == 0, "the multiscale method takes no label_scale");
  double scale = 1;
  if (objective.node.kind == NodeCost::euclidean) {
    scale = normalise({&g.features(), &h.features()}, graphs, modelled.nodes);
    model.node.exponent = objective.node.power / 2;
  } else if (objective.node.normalises_features()) {
    const Matrix first = feature_points(objective.node.kind, g);
    const Matrix second = feature_points(objective.node.kind, h);
    scale = normalise({&first, &second}, graphs, modelled.nodes);
    if (objective.node.kind == NodeCost::kl)
      scale *= std::sqrt(divergence_per_square(first, second));
    model.node.exponent = objective.node.power;
  } else if (objective.node.kind == NodeCost::hamming) {
    const auto [first, second] = labels_as_points(g.labels(), h.labels());
    scale = normalise({&first, &second}, graphs, modelled.nodes);
    model.node.exponent = g.labels().cols() == 1 ? 1 : objective.node.power;
  } else {
    for (NodePoints& nodes : modelled.nodes) nodes.data.reshape(nodes.basis.rows(), 0);
  }
  model.node.weight = (1 - objective.alpha) * std::pow(scale, 2 * model.node.exponent);
}

}  // namespace

Modelled build_model(DistancePair& distances, const Objective& objective, const Variant& variant,
                     const Budget& budget, Random& random, Threads threads, Progress& progress) {
  Modelled modelled;
  Model& model = modelled.model;
  model.directions = directions_of(distances);
  double spread = 0;
  for (const int side : {0, 1}) {
    Sketch own =
        sketch(distances[side], budget.landmarks, budget.rank, Random(random.bits()), threads);
    modelled.nodes[side].basis = std::move(own.basis);
    model.cores[side] = own.core;
    own.core(0, 0) = 0;
    spread = std::max(spread, own.core.norm());
    progress.advance(kModelWork * distances[side].graph().size());
  }
  model.unit = spread > 0 ? spread : 1;
  for (Matrix& core : model.cores) core /= model.unit;
  model.structure_weight =
      2 * objective.alpha * variant.mass * objective.structure.of_difference(model.unit);
  add_node_term(distances, objective, modelled);

  const double total = model.structure_weight + model.node.weight;
  require(std::isfinite(total), "the distances or features overflow at q = ", objective.structure.q,
          "; scale them down");
  model.structure_weight = total > 0 ? model.structure_weight / total : objective.alpha;
  model.node.weight = total > 0 ? model.node.weight / total : 1 - objective.alpha;
  for (const int side : {0, 1}) {
    const double penalty = variant.marginal_penalty[side];
    model.penalties[side] = std::isfinite(penalty) ? std::min(1e30, penalty / total) : penalty;
  }
  return modelled;
}

}  // namespace gromov::multiscale
