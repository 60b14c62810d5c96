#include <gtest/gtest.h>

#include "gromov/barycenter.h"
#include "gromov/edit_distance.h"
#include "gromov/embedding.h"
#include "gromov/pairwise.h"
#include "random_graphs.h"

namespace gromov {
namespace {

/// Trees with labels on their nodes and edges.
std::vector<Graph> random_molecules(int count) {
  std::mt19937 random(0);
  const auto labels = [&](Index rows) -> LabelMatrix {
    return (3 * random_matrix(random, rows, 1)).cast<std::int64_t>();
  };
  std::vector<Graph> graphs;
  for (int k = 0; k < count; ++k) {
    const int size = 4 + k % 9;
    std::vector<Edge> edges;
    for (int node = 1; node < size; ++node) {
      edges.push_back({node, static_cast<int>(random() % node)});
    }
    graphs.push_back(
        Graph::from_edges(size, edges, {}, {.labels = labels(size)}, {.labels = labels(size - 1)}));
  }
  return graphs;
}

TEST(EdgeData, ADifferentLabelCostsBetaInBothDirections) {
  const auto bond = [](int type) {
    return Graph::from_edges(2, {{0, 1}}, {}, {}, {.labels = LabelMatrix::Constant(1, 1, type)});
  };
  EXPECT_DOUBLE_EQ(fused_gromov_wasserstein(bond(1), bond(2), {.beta = 0.5}).cost, 0.25);
  EXPECT_EQ(edit_distance(bond(1), bond(2)).distance, 1);
}

TEST(EdgeData, ABarycenterGetsEdgesWithinValences) {
  const Graph average = barycenter(random_molecules(6)).graph;
  const RecoveredEdges found = recover_edges(average, std::vector(average.size(), 2));
  std::vector<int> degrees(average.size());
  for (const Edge& edge : found.edges) {
    ++degrees[edge.source];
    ++degrees[edge.target];
  }
  EXPECT_EQ(std::ranges::max(degrees), 2);
  EXPECT_GE(std::ssize(found.edges), average.size() - 1);
  EXPECT_EQ(recover_edge_data(average, found).labels.rows(), std::ssize(found.edges));
}

TEST(GraphIndex, FindsTheLeastCostsOnSeveralThreads) {
  const std::vector<Graph> graphs = random_molecules(700);
  const std::span all(graphs);
  const GraphIndex first(all.subspan(1, 600));
  const NearestResult found = first.with(all.subspan(601)).nearest(all.first(1), 40, 3);
  Vector costs = pairwise(all.first(1), all.subspan(1)).cost.row(0);
  std::ranges::sort(costs);
  EXPECT_EQ(Vector(found.cost.row(0)), Vector(costs.head(40)));
  EXPECT_EQ(first.size(), 600);
}

TEST(Embedding, NeverExceedsTheCostToTheReference) {
  const std::vector<Graph> graphs = random_molecules(12);
  const std::span reference = std::span(graphs).first(1);
  const PairwiseOptions options{.fgw = {.feature_power = 1}, .n_jobs = 3};
  const Matrix vectors = embed(graphs, reference, commonest_labels(graphs), options);
  const Matrix costs = pairwise(graphs, reference, options).cost;
  for (Index k = 1; k < vectors.rows(); ++k) {
    const double square = (vectors.row(k) - vectors.row(0)).squaredNorm();
    EXPECT_GT(square, 0);
    EXPECT_LE(square, costs(k, 0) * (1 + 1e-9));
  }
}

TEST(EditDistance, LengthsCanCountParallelEdges) {
  const auto pair = [](double length) { return Graph::from_edges(2, {{0, 1, length}}); };
  EXPECT_EQ(edit_distance(pair(3), pair(1)).distance, 0);
  EXPECT_EQ(edit_distance(pair(3), pair(1), {.lengths_are_counts = true}).distance, 2);
  EXPECT_THROW(edit_distance(pair(1.5), pair(1), {.lengths_are_counts = true}),
               std::invalid_argument);
}

TEST(Unreachable, AGraphWithoutEdgesIsNotTheCompleteGraph) {
  EXPECT_EQ(Graph::from_edges(2, {}).structure()(0, 1), 2);
}

TEST(EditDistance, IsAMetricOnSmallGraphs) {
  const std::vector<Graph> graphs = random_molecules(9);
  for (std::size_t k = 2; k < graphs.size(); ++k) {
    const EditResult direct = edit_distance(graphs[k - 2], graphs[k]);
    EXPECT_TRUE(direct.optimal);
    EXPECT_LE(direct.distance, edit_distance(graphs[k - 2], graphs[k - 1]).distance +
                                   edit_distance(graphs[k], graphs[k - 1]).distance);
  }
}

}  // namespace
}  // namespace gromov
