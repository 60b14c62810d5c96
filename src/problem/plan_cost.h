#pragma once

// The cost of a plan between graphs of any size. A plan is sorted, and has each position once.

#include <optional>
#include <vector>

#include "base/random.h"
#include "geometry/geometry.h"
#include "problem/objective.h"
#include "problem/sparse_term.h"

namespace gromov {

/// Two graphs with their geometries.
struct MeasuredPair {
  std::array<const Graph*, 2> graphs;
  GeometryPair geometries;
  /// For each node of a geometry, its index in the graph. Empty if that is the same.
  std::array<std::span<const int>, 2> original{};
};

/// Those parts of the structure term that only edges take part in, times `weight`. They are among
/// `nodes` of the geometries, numbered by their places there, or among all if those are empty.
std::vector<SparseTerm> sparse_terms(const MeasuredPair& pair, const Objective& objective,
                                     double weight,
                                     const std::array<std::vector<int>, 2>& nodes = {});

struct PlanLosses {
  /// For each entry, its loss with all entries, summed by their masses, with the edge data's.
  Vector of_entries;
  bool is_estimated = false;
};

PlanLosses plan_losses(const Plan& plan, const MeasuredPair& pair, const Objective& objective,
                       Random& random, Threads threads);

struct PlanCost {
  double node = 0;  ///< Like the structure term, with its weight.
  double structure = 0;
  std::optional<double> standard_error{};  ///< If `structure` is an estimate, which is unbiased.
};

PlanCost plan_cost(const Plan& plan, const MeasuredPair& pair, const Objective& objective,
                   Random& random, Threads threads);

}  // namespace gromov
