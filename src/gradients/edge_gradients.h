#pragma once

#include "gromov/graph.h"
#include "gromov/plan.h"

namespace gromov {

/// sum_ijkl e(E_ik, E'_jl) T_ij T_kl, with its gradients by each graph's edge features.
struct EdgeGradients {
  double value = 0;
  Matrix by_g;
  Matrix by_h;
};

/// The graphs' edge data can be compared.
EdgeGradients edge_gradients(const Graph& g, const Graph& h, const Plan& plan);

/// The gradient of that sum by T, at each of `places`.
Vector edge_term_by_plan(const Graph& g, const Graph& h, const Plan& plan, const Plan& places);

/// The same at every position.
Matrix edge_term_by_plan(const Graph& g, const Graph& h, const Plan& plan);

}  // namespace gromov
