#pragma once

// Costs with their gradients, for learning. Every gradient holds the plan that was found fixed,
// which at a minimum gives the gradient of the minimum itself.
//
// Gradients by weights are by the normalised weights, and have the weighted mean 0. Divided by the
// total of the weights as given, they are the gradients by those. Where the plan falls into parts
// that exchange no mass, the cost has a kink in the weights and they are one of its subgradients.

#include <span>
#include <vector>

#include "gromov/gromov_wasserstein.h"
#include "gromov/sliced.h"
#include "gromov/transport.h"

namespace gromov {

struct GraphPair {
  Graph g;
  Graph h;
  Matrix feature_cost{};  ///< As in PairData.
};

struct FgwGradientOptions {
  FgwOptions fgw{};               ///< Of its variant, only the loss may be set.
  bool weight_gradients = false;  ///< They take one more exact transport per pair.
  int n_jobs = -1;  ///< Threads: -1 for all cores, -2 for all but one. No result depends on it.
};

struct GraphGradient {
  Matrix structure{};      ///< By each entry on its own, also in a symmetric matrix.
  Matrix features{};       ///< Shaped like the graph's; zero if the cost does not compare them.
  Vector weights{};        ///< Empty without weight_gradients.
  Matrix edge_features{};  ///< Shaped like those of the graph's edge_data().
};

struct FgwGradients {
  double cost = 0;
  GraphGradient g{};
  GraphGradient h{};
  Matrix feature_cost{};  ///< Empty unless the pair has one.
  double alpha = 0;       ///< The structure term minus the feature term.
};

/// The cost and its gradients at a plan that fused_gromov_wasserstein() returned for this pair.
FgwGradients fgw_gradients(const GraphPair& pair, const Plan& plan,
                           const FgwGradientOptions& options = {});

/// Solves each pair, on threads. The costs have the bits of fused_gromov_wasserstein().
std::vector<FgwGradients> fgw_gradients(std::span<const GraphPair> pairs,
                                        const FgwGradientOptions& options = {});

/// The arguments of wasserstein() and of the sliced distances.
struct CloudPair {
  Matrix x{};
  Matrix y{};
  Vector a{};
  Vector b{};
};

/// Each gradient is by the argument of its name.
struct CloudGradients {
  double cost = 0;
  Matrix x{};
  Matrix y{};
  Vector a{};
  Vector b{};
};

/// wasserstein() for each pair, on threads.
std::vector<CloudGradients> wasserstein_gradients(std::span<const CloudPair> pairs,
                                                  const WassersteinOptions& options = {},
                                                  int n_jobs = -1);

/// sliced_wasserstein() for each pair, on threads. Gradients that the options do not ask for are
/// empty.
std::vector<CloudGradients> sliced_gradients(std::span<const CloudPair> pairs,
                                             const SlicedWassersteinOptions& options);

/// The same for sliced_gromov_wasserstein().
std::vector<CloudGradients> sliced_gradients(std::span<const CloudPair> pairs,
                                             const SlicedGwOptions& options);

}  // namespace gromov
