#pragma once

#include <functional>
#include <span>
#include <string>

#include "gromov/gromov_wasserstein.h"
#include "problem/marginals.h"
#include "problem/node_term.h"
#include "problem/structure_term.h"

namespace gromov {

/// What is minimised, and over which plans: FgwOptions, checked and with the defaults filled in.
struct Objective {
  double alpha = 1;  ///< The weight of the structure term. The node term has the rest.
  NodeTerm node{};   ///< Of the kind none if and only if alpha is 1.
  StructureTerm structure{};
  Marginals marginals{};
  double regularization = 0;
  double beta = 0;  ///< The weight of edge data within the structure term.

  /// Whether swapping the graphs only transposes the problem.
  bool is_symmetric() const {
    return marginals.are_symmetric() && node.is_symmetric() && structure.compares_differences();
  }
  /// Whether the best plans are sparse, as those of a linear program are.
  bool is_exact() const {
    return regularization == 0 && marginals.kind != Marginals::Kind::penalised;
  }
  /// Whether it is none of the variants.
  bool is_plain() const {
    return marginals.are_fixed() && structure.compares_differences() && is_exact();
  }
};

/// For the functions that solve the plain problem only.
void refuse_variants(const FgwOptions& options, const char* function);

/// What messages call the graph at an index, if it has no name.
using GraphNamer = std::function<std::string(std::size_t)>;

/// Checks the options, and that the graphs have the node and edge data that they need.
Objective resolve_objective(const FgwOptions& options, std::span<const Graph> graphs,
                            const GraphNamer& namer);

/// The same for one pair, whose `feature_cost` replaces the node data unless it is empty.
Objective resolve_objective(const FgwOptions& options, const Graph& g, const Graph& h,
                            const Matrix& feature_cost = {});

}  // namespace gromov
