#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "gromov/graph.h"
#include "gromov/plan.h"

namespace gromov {

/// How hard to search. With the dense method, more effort never gives a higher cost.
enum class Effort {
  fast,      ///< One descent.
  balanced,  ///< Many cheap starts, of which the best get a descent and a local search.
  thorough,  ///< Many more of both.
  prove,     ///< Until the lower bound meets the cost, or the time is up.
};

/// How a pair is solved. A plan's cost means the same for each.
enum class Method {
  automatic,  ///< Chosen for each pair by its size, its structures and the memory.
  dense,      ///< On the full matrices.
  /// From coarse copies to a sparse plan over all nodes, in memory that grows with the nodes and
  /// not with their square. The numbering can break ties, and more effort can give a higher cost.
  multiscale,
};

enum class FeatureMetric {
  automatic,  ///< Euclidean where all graphs have features, else Hamming where all have labels.
  euclidean,  ///< The Euclidean distance between features.
  hamming,    ///< The number of label columns that differ.
  cosine,     ///< 1 minus the cosine of the angle between features.
  /// 1 minus Pearson's correlation between features.
  correlation,
  /// The Kullback-Leibler divergence from the first graph's features to the second's. They are
  /// counts, to each of which 0.01 is added before a node's are scaled to sum to 1.
  kl,
};

/// How an entry a of the first structure is compared with an entry b of the second.
enum class Loss {
  power,  ///< |a - b|^q.
  kl,     ///< a log(a / b) - a + b, with 1e-18 added inside logarithms. For structures >= 0, q = 2.
};

/// Other problems of the same family, for fused_gromov_wasserstein(), gromov_wasserstein() and
/// pairwise(); other functions refuse them. At most one of `mass`, `semirelaxed` and
/// `marginal_penalty` is set. With `semirelaxed`, Loss::kl or two different penalties, the order of
/// the two graphs matters.
struct Variant {
  /// Partial: only this much mass, from 1e-6 to 1, is matched, and the weights are upper limits.
  double mass = 1;
  /// The second graph's weights are free. Its nodes without weight still get none.
  bool semirelaxed = false;
  Loss loss = Loss::power;
  /// Entropic, if positive: the plan minimises cost + regularization sum_ij T_ij log T_ij.
  double regularization = 0;
  /// Unbalanced, where finite: the plan's row sums and column sums may leave the weights, at this
  /// price for KL(sums x sums | weights x weights), which is part of the cost. The entropy is then
  /// KL(T x T | P x P) / 2, where P is the product of the weights.
  std::array<double, 2> marginal_penalty{std::numeric_limits<double>::infinity(),
                                         std::numeric_limits<double>::infinity()};

  friend bool operator==(const Variant&, const Variant&) = default;
};

/// The cost of a plan T between graphs with structures C and C' and node data a and a' is
///   (1 - alpha) sum_ij d(a_i, a'_j)^feature_power T_ij
///     + alpha sum_ijkl (|C_ik - C'_jl|^q + beta e(E_ik, E'_jl)) T_ij T_kl.
/// For graphs with edge data E and E', e is the number of label columns that differ plus the
/// squared Euclidean distance between the features. For others it is 0.
struct FgwOptions {
  /// In [0, 1]. By default 0.5, or 1 where the graphs have neither features nor labels.
  std::optional<double> alpha{};
  double q = 2;  ///< At least 1.
  FeatureMetric feature_metric = FeatureMetric::automatic;
  /// Positive. By default q, or 1 for the metrics cosine, correlation and kl.
  std::optional<double> feature_power{};
  Effort effort = Effort::balanced;
  std::uint64_t seed = 0;
  int max_iterations = 10'000;  ///< Per descent.
  Variant variant{};
  /// A descent may stop once a step gains less than this share of the cost. By default 1e-9;
  /// for soft plans of 80 x 80 entries or more 1e-3, or 1e-4 if they are partial, semi-relaxed or
  /// have the KL loss. Smaller soft plans go on until they stop changing, as all do with 0.
  /// With Effort::prove it is the gap at which the search ends, by default 1e-6.
  std::optional<double> tolerance{};
  double beta = 1;  ///< At least 0. With 0, edge data is ignored.
  /// If positive, labels count beside the features that are compared: each column that differs
  /// adds label_scale^feature_power to the cost between two nodes.
  double label_scale = 0;
  Method method = Method::automatic;
  bool trace = false;  ///< Whether the result of one pair lists its starts. It changes no plan.
  /// For Effort::prove: the seconds after which the best plan and bound so far are returned.
  std::optional<double> time_limit{};
};

/// A node of the first graph and one of the second that are known to correspond.
struct Landmark {
  std::int32_t row = 0;
  std::int32_t column = 0;
};

/// What can be given for one pair of graphs only. Empty means "not given".
struct PairData {
  /// Non-negative, g.size() x h.size(); stands for d(a_i, a'_j)^feature_power. The plan puts no
  /// mass where it is infinite, whatever alpha is.
  Matrix feature_cost{};
  /// A feasible plan, from which the first descent starts.
  Plan init{};
  /// The lighter node of each, or both if they weigh the same, has no other partner in the plan.
  /// The search keeps to plans that agree with them. No node occurs twice.
  std::vector<Landmark> landmarks{};
};

/// What came of one start of a search.
struct TracedStart {
  std::string name;
  double cost = 0;  ///< Where it ended.
  std::int64_t steps = 0;
  double seconds = 0;
};

struct FgwResult {
  double cost = 0;      ///< Of `plan`. The problem is not convex, so this bounds the minimum above.
  double distance = 0;  ///< cost^(1/q).
  Plan plan{};          ///< Sorted by row, then column.
  bool converged = true;        ///< False if the plan's descent reached max_iterations.
  std::int64_t iterations = 0;  ///< Of all descents together.
  bool optimal = false;         ///< True only where the cost is proven to be the minimum.
  /// Set if and only if `cost` is an estimate of the plan's cost, rather than summed in full.
  std::optional<double> standard_error{};
  Method method = Method::dense;     ///< The one that ran.
  std::vector<TracedStart> trace{};  ///< In the order in which they ran, if the options ask for it.
  double lower_bound = 0;            ///< No plan costs less. It is 0 where nothing is known.
};

/// Fused Gromov-Wasserstein (Vayer, Chapel, Flamary, Tavenard, Courty 2019). The cost does not
/// depend on the order of the nodes or of the two graphs, nor on `n_jobs`: the most threads to use,
/// or -1 for all cores.
FgwResult fused_gromov_wasserstein(const Graph& g, const Graph& h, const FgwOptions& options = {},
                                   const PairData& pair = {}, int n_jobs = -1);

/// Gromov-Wasserstein (Memoli 2011): the same with alpha = 1. Refuses any other alpha.
FgwResult gromov_wasserstein(const Graph& g, const Graph& h, const FgwOptions& options = {},
                             const Plan& init = {}, int n_jobs = -1);

/// A number that no plan's cost is below: Memoli's third lower bound, with the feature term added.
double lower_bound(const Graph& g, const Graph& h, const FgwOptions& options = {},
                   const Matrix& feature_cost = {});

}  // namespace gromov
