#pragma once

#include <cstdint>

#include "problem/problem.h"
#include "solve/search_options.h"
#include "transport/sinkhorn.h"

namespace gromov {

/// Descent on f(T) + regularization sum_ij T_ij log T_ij: conditional gradient with Sinkhorn's
/// algorithm as the linear step (Peyre, Cuturi, Solomon 2016). Its plans are dense, so it shares
/// the Problem with Descent but none of that one's sparse updates.
class EntropicDescent {
 public:
  /// Descends from `start`, or from the product of the weights if that is empty. Returns whether
  /// the plan stopped changing and Sinkhorn met the marginals. The plan is feasible either way.
  bool run(Problem& problem, const SearchOptions& search, const Plan& start);

  /// Without the entropy.
  double value() const { return value_; }
  void read_plan(Plan& plan) const;
  /// Of the last run.
  std::int64_t iterations() const { return iterations_; }

 private:
  double step(Problem& problem, double regularization);

  Sinkhorn sinkhorn_;
  Grid plan_;
  Grid gradient_;
  Grid target_;
  Grid target_gradient_;
  double value_ = 0;
  std::int64_t iterations_ = 0;
};

}  // namespace gromov
