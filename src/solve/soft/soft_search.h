#pragma once

#include <functional>

#include "solve/soft/entropic_descent.h"
#include "solve/solution.h"

namespace gromov {

/// The search for problems whose plans are dense: which descents are run, and which one is kept.
class SoftSearch {
 public:
  /// The best plan that an effort finds for the problem as it is then, without its entropy. It is
  /// valid until the next call.
  using ExactSearch = std::function<const Solution&(Effort)>;

  /// The first descent starts from `init` unless that is empty. The caller may take the solution.
  Solution& run(Problem& problem, const SearchOptions& search, const Plan& init,
                const ExactSearch& search_exactly);

 private:
  EntropicDescent descent_;
  Solution best_;
};

}  // namespace gromov
