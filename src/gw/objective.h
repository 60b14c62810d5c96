#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>

#include "gromov/gromov_wasserstein.h"

namespace gromov {

/// Where the feature term comes from.
enum class NodeCost { none, euclidean, hamming, given };

/// FgwOptions, checked and with the defaults filled in.
struct Objective {
  double alpha = 1;
  double q = 2;
  NodeCost node_cost = NodeCost::none;  ///< None if and only if alpha is 1.
  double feature_power = 2;
  Effort effort = Effort::balanced;
  std::uint64_t seed = 0;
  int max_iterations = 0;
  Variant variant{};
  bool has_free_marginals = false;

  /// Whether swapping the graphs only transposes the problem.
  bool is_symmetric() const { return !variant.semirelaxed && variant.loss == Loss::power; }
  /// Whether copies of one graph cost 0.
  bool is_exact() const { return variant.regularization == 0; }
};

/// For the functions that solve the plain problem only.
void refuse_variants(const FgwOptions& options, const char* function);

/// What messages call the graph at an index, if it has no name.
using GraphNamer = std::function<std::string(std::size_t)>;

/// Checks the options, and that the graphs have the node data that they need.
Objective resolve_objective(const FgwOptions& options, std::span<const Graph> graphs,
                            const GraphNamer& namer);

/// The same for one pair, whose `feature_cost` replaces the node data unless it is empty.
Objective resolve_objective(const FgwOptions& options, const Graph& g, const Graph& h,
                            const Matrix& feature_cost = {});

}  // namespace gromov
