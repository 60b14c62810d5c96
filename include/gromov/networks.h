#pragma once

#include <cstdint>
#include <vector>

#include "gromov/gromov_wasserstein.h"

namespace gromov {

struct NetworkOptions {
  /// How features are compared. With `hamming` only labels count, and otherwise those count too.
  FeatureMetric feature_metric = FeatureMetric::automatic;
  bool uses_features = true;
  bool uses_labels = true;
  bool uses_edge_data = true;
  std::vector<Landmark> landmarks{};  ///< Each is among the pairs.
  /// If not empty, a matching as in NetworkAlignment, which is judged in place of a search.
  std::vector<int> partners{};
  Effort effort = Effort::balanced;
  std::uint64_t seed = 0;
};

struct NetworkAlignment {
  /// For each node of the first network, its partner in the second, or -1. Every node of the
  /// smaller one has a partner, and no partner occurs twice.
  std::vector<int> partners{};
  /// From 0 to 1. It is at most 1 / k for k nodes with the same neighbours and data.
  std::vector<double> confidence{};
  /// The share of edges that the matching keeps, of the network that has fewer.
  double edges_kept = 0;
  /// The bits that the matching saves in describing one network by the other, less those that it
  /// takes itself. Of two matchings between the same networks, the one with more is the likelier.
  double evidence = 0;
  bool related =
      false;  ///< Whether the networks agree better than a search can make any two agree.
};

/// Matches two graphs of edges so that many edges are kept and partners have like data. Edges that
/// only one of them has cost nothing, so one may be a part of the other. Data counts where both
/// have it, as much as it proves reliable. Node weights do not count. Time and memory follow the
/// number of edges, and no result depends on `n_jobs`.
NetworkAlignment align_networks(const Graph& g, const Graph& h, const NetworkOptions& options = {},
                                int n_jobs = -1);

}  // namespace gromov
