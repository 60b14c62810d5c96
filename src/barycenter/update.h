#pragma once

#include <span>
#include <vector>

#include "gromov/barycenter.h"
#include "problem/objective.h"
#include "problem/prepared_graph.h"

namespace gromov {

/// A graph that is being averaged.
struct Member {
  const PreparedGraph* graph = nullptr;
  double weight = 0;  ///< The members' weights sum to 1.
  /// From the barycenter's own nodes to the prepared ones of `graph`, sorted by position.
  Plan plan{};
};

/// Refuses the powers for which update() knows no best graph.
void require_updatable(const Objective& objective, Fixed fixed);

/// If so, the barycenter has a zero diagonal too.
bool have_zero_diagonals(std::span<const Member> members);

/// The graph of least cost for the members' plans, with the weights and the fixed part of `graph`.
/// A node without weight becomes the twin of the heaviest.
Graph update(const Graph& graph, std::span<const Member> members, const Objective& objective,
             Fixed fixed, int workers);

}  // namespace gromov
