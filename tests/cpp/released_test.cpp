// A program written against release 0.1.0. It must compile and pass as it is: do not edit it.
// Structs are initialised by position and by name, so a new field can only go last.

// Positional initialisers that end early are the point here.
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

#include <gtest/gtest.h>

#include <cmath>
#include <cstdint>
#include <optional>
#include <vector>

#include "gromov/barycenter.h"
#include "gromov/clustering.h"
#include "gromov/gradients.h"
#include "gromov/graph.h"
#include "gromov/gromov_wasserstein.h"
#include "gromov/match.h"
#include "gromov/matrix.h"
#include "gromov/monitor.h"
#include "gromov/multiscale.h"
#include "gromov/pairwise.h"
#include "gromov/plan.h"
#include "gromov/sample.h"
#include "gromov/sliced.h"
#include "gromov/tiles.h"
#include "gromov/transport.h"
#include "gromov/weisfeiler_lehman.h"

namespace {

using namespace gromov;

/// The arrays here differ in size, so that their sizes tell them apart.
#define SAME(field) (placed.field == named.field)

Matrix line(Index size) { return Vector::LinSpaced(size, 0, static_cast<double>(size - 1)); }

Graph path(int size) {
  std::vector<Edge> edges;
  for (int k = 1; k < size; ++k) edges.push_back({k - 1, k});
  return Graph::from_edges(size, edges, {}, {.features = line(size)});
}

double total(const Plan& plan) {
  double sum = 0;
  for (const auto& [row, column, mass] : plan) sum += mass;
  return sum;
}

TEST(Released, FieldsKeepTheirNamesAndPlaces) {
  const FgwOptions fgw{.seed = 9};
  const Plan plan{{0, 1, 1}};
  {
    const NodeData named{.features = line(2),
                         .labels = LabelMatrix::Ones(3, 1),
                         .weights = Vector::Ones(4),
                         .name = "g"};
    const NodeData placed{line(2), LabelMatrix::Ones(3, 1), Vector::Ones(4), "g"};
    EXPECT_TRUE(SAME(features.size()) && SAME(labels.size()) && SAME(weights.size()) && SAME(name));
  }
  {
    const Edge named{.source = 1, .target = 2, .length = 3};
    const Edge placed{1, 2, 3};
    EXPECT_TRUE(SAME(source) && SAME(target) && SAME(length));
  }
  {
    const EdgeOptions named{
        .structure = EdgeStructure::adjacency, .directed = true, .unreachable = 7};
    const EdgeOptions placed{EdgeStructure::adjacency, true, 7};
    EXPECT_TRUE(SAME(structure) && SAME(directed) && SAME(unreachable));
  }
  {
    const PlanEntry named{.row = 1, .column = 2, .mass = 0.5};
    const PlanEntry placed{1, 2, 0.5};
    EXPECT_TRUE(SAME(row) && SAME(column) && SAME(mass));
  }
  {
    const Variant named{.mass = 0.5, .semirelaxed = true, .loss = Loss::kl, .regularization = 3};
    const Variant placed{0.5, true, Loss::kl, 3};
    EXPECT_TRUE(SAME(mass) && SAME(semirelaxed) && SAME(loss) && SAME(regularization));
  }
  {
    const FgwOptions named{.alpha = 0.25,
                           .q = 3,
                           .feature_metric = FeatureMetric::hamming,
                           .feature_power = 4,
                           .effort = Effort::thorough,
                           .seed = 5,
                           .max_iterations = 6,
                           .variant = {0.5}};
    const FgwOptions placed{0.25, 3, FeatureMetric::hamming, 4, Effort::thorough, 5, 6, {0.5}};
    EXPECT_TRUE(SAME(alpha) && SAME(q) && SAME(feature_metric) && SAME(feature_power) &&
                SAME(effort) && SAME(seed) && SAME(max_iterations) && SAME(variant));
  }
  {
    const PairData named{.feature_cost = line(2), .init = plan};
    const PairData placed{line(2), plan};
    EXPECT_TRUE(SAME(feature_cost.size()) && SAME(init));
  }
  {
    const FgwResult named{
        .cost = 4, .distance = 2, .plan = plan, .converged = false, .iterations = 7};
    const FgwResult placed{4, 2, plan, false, 7};
    EXPECT_TRUE(SAME(cost) && SAME(distance) && SAME(plan) && SAME(converged) && SAME(iterations));
  }
  {
    const MatchResult named{.partners = {1, 0}, .cost = 4, .distance = 2};
    const MatchResult placed{{1, 0}, 4, 2};
    EXPECT_TRUE(SAME(partners) && SAME(cost) && SAME(distance));
  }
  {
    const PairwiseOptions named{.fgw = fgw, .n_jobs = 3};
    const PairwiseOptions placed{fgw, 3};
    EXPECT_TRUE(SAME(fgw.seed) && SAME(n_jobs));
  }
  {
    const PairwiseResult named{
        .cost = line(2), .distance = line(3), .converged = MatrixOf<bool>::Ones(1, 1)};
    const PairwiseResult placed{line(2), line(3), MatrixOf<bool>::Ones(1, 1)};
    EXPECT_TRUE(SAME(cost.size()) && SAME(distance.size()) && SAME(converged.size()));
  }
  {
    const NearestResult named{.indices = MatrixOf<std::int64_t>::Ones(1, 1),
                              .cost = line(2),
                              .distance = line(3),
                              .solves = 4};
    const NearestResult placed{MatrixOf<std::int64_t>::Ones(1, 1), line(2), line(3), 4};
    EXPECT_TRUE(SAME(indices.size()) && SAME(cost.size()) && SAME(distance.size()) && SAME(solves));
  }
  {
    const TileOptions named{.fgw = fgw, .is_symmetric = true};
    const TileOptions placed{fgw, true};
    EXPECT_TRUE(SAME(fgw.seed) && SAME(is_symmetric));
  }
  {
    const SampleResult named{.graph = path(2), .nodes = {1, 0}};
    const SampleResult placed{path(2), {1, 0}};
    EXPECT_TRUE(SAME(graph.size()) && SAME(nodes));
  }
  {
    const BarycenterOptions named{.fgw = fgw,
                                  .size = 2,
                                  .weights = Vector::Ones(3),
                                  .graph_weights = Vector::Ones(4),
                                  .init = path(2),
                                  .fixed = Fixed::structure,
                                  .max_rounds = 5,
                                  .tolerance = 0.5,
                                  .n_jobs = 6};
    const BarycenterOptions placed{
        fgw, 2, Vector::Ones(3), Vector::Ones(4), path(2), Fixed::structure, 5, 0.5, 6};
    EXPECT_TRUE(SAME(fgw.seed) && SAME(size) && SAME(weights.size()) &&
                SAME(graph_weights.size()) && SAME(init.has_value()) && SAME(fixed) &&
                SAME(max_rounds) && SAME(tolerance) && SAME(n_jobs));
  }
  {
    const BarycenterResult named{
        .graph = path(2), .cost = 3, .plans = {plan, plan}, .history = {4, 3}, .converged = false};
    const BarycenterResult placed{path(2), 3, {plan, plan}, {4, 3}, false};
    EXPECT_TRUE(SAME(graph.size()) && SAME(cost) && SAME(plans) && SAME(history) &&
                SAME(converged));
  }
  {
    const RecoveredEdges named{.edges = {{0, 1}, {1, 2}}, .options = {.directed = true}};
    const RecoveredEdges placed{{{0, 1}, {1, 2}}, {.directed = true}};
    EXPECT_TRUE(SAME(edges.size()) && SAME(options.directed));
  }
  {
    const KMeansOptions named{
        .fgw = fgw, .size = 2, .n_init = 3, .max_rounds = 4, .tolerance = 0.5, .n_jobs = 6};
    const KMeansOptions placed{fgw, 2, 3, 4, 0.5, 6};
    EXPECT_TRUE(SAME(fgw.seed) && SAME(size) && SAME(n_init) && SAME(max_rounds) &&
                SAME(tolerance) && SAME(n_jobs));
  }
  {
    const KMeansResult named{
        .centroids = {path(2)}, .labels = {0, 0}, .cost = 3, .rounds = 4, .converged = false};
    const KMeansResult placed{{path(2)}, {0, 0}, 3, 4, false};
    EXPECT_TRUE(SAME(centroids.size()) && SAME(labels) && SAME(cost) && SAME(rounds) &&
                SAME(converged));
  }
  {
    const KMedoidsOptions named{.n_init = 2, .seed = 3, .n_jobs = 4};
    const KMedoidsOptions placed{2, 3, 4};
    EXPECT_TRUE(SAME(n_init) && SAME(seed) && SAME(n_jobs));
  }
  {
    const KMedoidsResult named{.medoids = {1}, .labels = {0, 0}, .cost = 3};
    const KMedoidsResult placed{{1}, {0, 0}, 3};
    EXPECT_TRUE(SAME(medoids) && SAME(labels) && SAME(cost));
  }
  {
    const GraphPair named{.g = path(2), .h = path(3), .feature_cost = line(4)};
    const GraphPair placed{path(2), path(3), line(4)};
    EXPECT_TRUE(SAME(g.size()) && SAME(h.size()) && SAME(feature_cost.size()));
  }
  {
    const FgwGradientOptions named{.fgw = fgw, .weight_gradients = true, .n_jobs = 3};
    const FgwGradientOptions placed{fgw, true, 3};
    EXPECT_TRUE(SAME(fgw.seed) && SAME(weight_gradients) && SAME(n_jobs));
  }
  {
    const GraphGradient named{
        .structure = line(2), .features = line(3), .weights = Vector::Ones(4)};
    const GraphGradient placed{line(2), line(3), Vector::Ones(4)};
    EXPECT_TRUE(SAME(structure.size()) && SAME(features.size()) && SAME(weights.size()));
  }
  {
    const FgwGradients named{
        .cost = 1, .g = {line(2)}, .h = {line(3)}, .feature_cost = line(4), .alpha = 5};
    const FgwGradients placed{1, {line(2)}, {line(3)}, line(4), 5};
    EXPECT_TRUE(SAME(cost) && SAME(g.structure.size()) && SAME(h.structure.size()) &&
                SAME(feature_cost.size()) && SAME(alpha));
  }
  {
    const CloudPair named{.x = line(2), .y = line(3), .a = Vector::Ones(4), .b = Vector::Ones(5)};
    const CloudPair placed{line(2), line(3), Vector::Ones(4), Vector::Ones(5)};
    EXPECT_TRUE(SAME(x.size()) && SAME(y.size()) && SAME(a.size()) && SAME(b.size()));
  }
  {
    const CloudGradients named{
        .cost = 1, .x = line(2), .y = line(3), .a = Vector::Ones(4), .b = Vector::Ones(5)};
    const CloudGradients placed{1, line(2), line(3), Vector::Ones(4), Vector::Ones(5)};
    EXPECT_TRUE(SAME(cost) && SAME(x.size()) && SAME(y.size()) && SAME(a.size()) && SAME(b.size()));
  }
  {
    const TransportResult named{.cost = 4,
                                .distance = 2,
                                .plan = plan,
                                .row_potentials = Vector::Ones(2),
                                .column_potentials = Vector::Ones(3),
                                .iterations = 5};
    const TransportResult placed{4, 2, plan, Vector::Ones(2), Vector::Ones(3), 5};
    EXPECT_TRUE(SAME(cost) && SAME(distance) && SAME(plan) && SAME(row_potentials.size()) &&
                SAME(column_potentials.size()) && SAME(iterations));
  }
  {
    const WassersteinOptions named{.p = 3};
    const WassersteinOptions placed{3};
    EXPECT_TRUE(SAME(p));
  }
  {
    const Projections named{.count = 3, .directions = line(2)};
    const Projections placed{3, line(2)};
    EXPECT_TRUE(SAME(count) && SAME(directions.size()));
  }
  {
    const SlicedWassersteinOptions named{.p = 3,
                                         .projections = {4},
                                         .seed = 5,
                                         .gradients = false,
                                         .n_jobs = 6,
                                         .weight_gradients = true};
    const SlicedWassersteinOptions placed{3, {4}, 5, false, 6, true};
    EXPECT_TRUE(SAME(p) && SAME(projections.count) && SAME(seed) && SAME(gradients) &&
                SAME(n_jobs) && SAME(weight_gradients));
  }
  {
    const SlicedGwOptions named{.projections = {4},
                                .rotation_invariant = true,
                                .max_iterations = 3,
                                .seed = 5,
                                .gradients = false,
                                .n_jobs = 6,
                                .weight_gradients = true};
    const SlicedGwOptions placed{{4}, true, 3, 5, false, 6, true};
    EXPECT_TRUE(SAME(projections.count) && SAME(rotation_invariant) && SAME(max_iterations) &&
                SAME(seed) && SAME(gradients) && SAME(n_jobs) && SAME(weight_gradients));
  }
  {
    const SlicedResult named{.cost = 4,
                             .distance = 2,
                             .standard_error = 1,
                             .x_gradient = line(2),
                             .y_gradient = line(3),
                             .a_gradient = Vector::Ones(4),
                             .b_gradient = Vector::Ones(5),
                             .rotation = line(6),
                             .converged = false};
    const SlicedResult placed{4,       2,    1, line(2), line(3), Vector::Ones(4), Vector::Ones(5),
                              line(6), false};
    EXPECT_TRUE(SAME(cost) && SAME(distance) && SAME(standard_error) && SAME(x_gradient.size()) &&
                SAME(y_gradient.size()) && SAME(a_gradient.size()) && SAME(b_gradient.size()) &&
                SAME(rotation.size()) && SAME(converged));
  }
  {
    const PointCloud named{.points = line(2), .weights = Vector::Ones(3)};
    const PointCloud placed{line(2), Vector::Ones(3)};
    EXPECT_TRUE(SAME(points.size()) && SAME(weights.size()));
  }
  {
    const SlicedPairwiseOptions named{.method = SlicedMethod::gromov_wasserstein,
                                      .p = 3,
                                      .projections = {4},
                                      .seed = 5,
                                      .n_jobs = 6};
    const SlicedPairwiseOptions placed{SlicedMethod::gromov_wasserstein, 3, {4}, 5, 6};
    EXPECT_TRUE(SAME(method) && SAME(p) && SAME(projections.count) && SAME(seed) && SAME(n_jobs));
  }
  {
    const SlicedPairwiseResult named{
        .cost = line(2), .distance = line(3), .standard_error = line(4)};
    const SlicedPairwiseResult placed{line(2), line(3), line(4)};
    EXPECT_TRUE(SAME(cost.size()) && SAME(distance.size()) && SAME(standard_error.size()));
  }
  {
    const Gw1dOptions named{.refine = true, .effort = Effort::fast, .seed = 3};
    const Gw1dOptions placed{true, Effort::fast, 3};
    EXPECT_TRUE(SAME(refine) && SAME(effort) && SAME(seed));
  }
}

TEST(Released, GraphsAreBuiltAndRead) {
  const NodeData nodes{line(2), LabelMatrix::Ones(2, 1), Vector::Ones(2), "pair"};
  const Graph edges = Graph::from_edges(2, {{0, 1, 3}}, {EdgeStructure::adjacency, true}, nodes);
  EXPECT_EQ(edges.structure(), (Matrix{{0, 3}, {0, 0}}));
  EXPECT_EQ(edges.features(), nodes.features);
  EXPECT_EQ(edges.labels(), nodes.labels);
  EXPECT_EQ(edges.weights(), Vector::Constant(2, 0.5));
  EXPECT_EQ(edges.name(), "pair");
  EXPECT_EQ(Graph(edges.structure(), nodes).size(), 2);
  for (const auto metric : {PointMetric::euclidean, PointMetric::sqeuclidean,
                            PointMetric::cityblock, PointMetric::chebyshev}) {
    EXPECT_EQ(Graph::from_points(line(2), metric, nodes).structure()(0, 1), 1);
  }
  const SampleResult sampled = sample(path(5), 2);
  EXPECT_EQ(sampled.graph.size(), std::ssize(sampled.nodes));
  EXPECT_EQ(weisfeiler_lehman(std::vector{path(3)}, 2)[0].labels().cols(), 3);
  const RecoveredEdges recovered = recover_edges(path(4), EdgeStructure::shortest_path);
  EXPECT_EQ(Graph::from_edges(4, recovered.edges, recovered.options).structure(),
            path(4).structure());
}

TEST(Released, PairsOfGraphsAreCompared) {
  const Monitor monitor([](std::int64_t, std::int64_t) {});
  const Graph g = path(3);
  const Graph h = path(4);
  const FgwResult fused = fused_gromov_wasserstein(g, h);
  EXPECT_DOUBLE_EQ(fused.distance, std::sqrt(fused.cost));
  EXPECT_NEAR(total(fused.plan), 1, 1e-12);
  EXPECT_LE(lower_bound(g, h), fused.cost + 1e-12);
  const Matrix ones = Matrix::Ones(3, 4);
  EXPECT_NEAR(fused_gromov_wasserstein(g, h, {0.0}, {ones, fused.plan}).cost, 1, 1e-12);
  EXPECT_NEAR(lower_bound(g, h, {.alpha = 0}, ones), 1, 1e-9);
  EXPECT_NEAR(match(g, h, {.alpha = 0}, ones).cost, 1, 1e-12);
  EXPECT_NEAR(total(gromov_wasserstein(g, h, {.effort = Effort::fast}, fused.plan).plan), 1, 1e-12);
  EXPECT_NEAR(total(gromov_wasserstein(g, h, {.variant = {0.5}}).plan), 0.5, 1e-12);
  EXPECT_EQ(match(g, h).partners, (std::vector{0, 1, 2}));
  const MultiscaleResult large = multiscale_fused_gromov_wasserstein(g, h, {.alpha = 1});
  const FgwResult& base = large;
  EXPECT_NEAR(total(base.plan), 1, 1e-12);
  EXPECT_EQ(large.standard_error, std::nullopt);
  EXPECT_NEAR(fgw_gradients({g, h}, fused.plan).cost, fused.cost, 1e-12);
  EXPECT_EQ(fgw_gradients(std::vector<GraphPair>{{g, h}}, {{}, true, 1})[0].h.weights.size(), 4);
}

TEST(Released, ManyGraphsAreCompared) {
  const std::vector graphs{path(2), path(3), path(8), path(9)};
  const PairwiseResult all = pairwise(graphs);
  EXPECT_EQ(pairwise(graphs, graphs, {{}, 1}).cost, all.cost);
  EXPECT_EQ(nearest(graphs, 1).indices(0, 0), 1);
  EXPECT_EQ(nearest(graphs, graphs, 1, {.n_jobs = 1}).indices(0, 0), 0);
  EXPECT_EQ(tile_options(graphs, {}).fgw.alpha, 0.5);
  EXPECT_EQ(tile_threads(graphs, {}, 2, 2, 1), 1);
  EXPECT_EQ(barycenter(graphs, {{}, 3}).graph.size(), 3);
  EXPECT_EQ(k_means(graphs, 2, {{}, 4, 2}).labels, (std::vector{0, 0, 1, 1}));
  EXPECT_EQ(k_medoids(all.distance, 2, {2, 0, 1}).labels, (std::vector{0, 0, 1, 1}));
}

TEST(Released, CloudsAreCompared) {
  const Matrix x = line(3);
  const Matrix y = x.array() + 2;
  const Vector a = Vector::Ones(3);
  EXPECT_NEAR(transport(Matrix::Ones(3, 3), a, a).cost, 3, 1e-12);
  EXPECT_NEAR(wasserstein(x, y, a, a, {1}).cost, 2, 1e-12);
  EXPECT_NEAR(sliced_wasserstein(x, y, a, a, {1, {5}}).cost, 2, 1e-12);
  EXPECT_NEAR(sliced_gromov_wasserstein(x, y, a, a, {{5}, true}).cost, 0, 1e-12);
  EXPECT_NEAR(gromov_wasserstein_1d(x.col(0), y.col(0), a, a, {true}).cost, 0, 1e-12);
  const std::vector<PointCloud> clouds{{x, a}, {y}};
  EXPECT_NEAR(sliced_pairwise(clouds).cost(0, 1), 4, 1e-12);
  EXPECT_NEAR(sliced_pairwise(clouds, clouds, {SlicedMethod::wasserstein, 1}).cost(0, 1), 2, 1e-12);
  const std::vector<CloudPair> pairs{{x, y, a, a}};
  EXPECT_NEAR(wasserstein_gradients(pairs, {1}, 1)[0].cost, 2, 1e-12);
  EXPECT_NEAR(sliced_gradients(pairs, SlicedWassersteinOptions{})[0].cost, 4, 1e-12);
  EXPECT_NEAR(sliced_gradients(pairs, SlicedGwOptions{})[0].cost, 0, 1e-12);
}

}  // namespace
