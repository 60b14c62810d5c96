#pragma once

#include "solve/soft/soft_descent.h"
#include "solve/solution.h"

namespace gromov {

class ExactSearch;

/// The search for problems whose plans are dense: which descents are run, and which one is kept.
class SoftSearch {
 public:
  /// The first descent starts from `init` unless that is empty. The caller may take the solution.
  Solution& run(Problem& problem, const SearchOptions& search, const Plan& init,
                ExactSearch& exact_search);

 private:
  void try_start(const Plan& start, std::optional<double> tolerance);
  void keep(SoftDescent::Ending ending);

  SoftDescent descent_;
  Solution exact_;
  Solution best_;
  double best_objective_ = 0;
};

}  // namespace gromov
