#pragma once

#include <span>
#include <string>

#include "problem/node_term.h"

namespace gromov {

/// Added to every count before the KL divergence, as in PASTE (Zeira et al. 2022).
inline constexpr double kPseudocount = 0.01;

/// A node's features as a point. The squared distance between two such points is the cosine or the
/// correlation distance. For KL the point is the root of twice the distribution, and the squared
/// distance is the divergence to second order. Euclidean features stay as they are. Nodes that have
/// no cosine or no correlation share one point, at the distance 1 from all others.
Eigen::RowVectorXd feature_point(NodeCost kind, const Graph& graph, Index node);

/// The number of coordinates of such a point.
int feature_point_size(NodeCost kind, const Graph& graph);

/// The same for all nodes, a row each.
Matrix feature_points(NodeCost kind, const Graph& graph);

/// Refuses features for which the metric is not defined. `name` is what messages call the graph.
void require_in_domain(NodeCost kind, const Graph& graph, const std::string& name);

/// The KL divergence between two feature points.
double divergence(const Eigen::RowVectorXd& from, const Eigen::RowVectorXd& to);

/// By how much the KL divergences from rows of `from` to rows of `to` exceed their squared
/// distances, on a sample. Small counts make that a factor of several.
double divergence_per_square(const Matrix& from, const Matrix& to);

/// Sets `out`, which comes as zeros, to the KL divergences from each column of `from` to each of
/// `to`, which are feature points. Equal columns give exactly 0.
void fill_divergences(Grid& out, const Grid& from, const Grid& to);

/// The node costs between all nodes of g and of h, without the weight 1 - alpha.
Matrix node_cost_matrix(const NodeTerm& term, const Graph& g, const Graph& h);

/// The options that go with that matrix as the feature cost.
FgwOptions for_given_cost(FgwOptions options);

/// A feature cost with 0 at the pairs that it forbids.
Matrix without_infinities(const Matrix& feature_cost);

/// The name of the metric, as Python spells it.
const char* name_of(NodeCost kind);

/// For the functions that move or differentiate features.
void refuse_normalised_features(NodeCost kind, const char* function);

}  // namespace gromov
