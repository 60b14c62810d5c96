#pragma once

#include "solve/starts/start.h"

// A start is a name and a function that gives the descent a plan, or a cost whose best plan is the
// start. Write a new one in one file of this folder, as in `plain_starts.cpp`. Add its name to
// `start.h`, and give it a row of the table below.
//
// The search does the rest: it descends, keeps the best plan and fills the trace. A start reads
// only its `Search` and draws only from `search.random`, so that results stay independent of the
// numbering. It keeps its memory in `search.kept<State>()`, so that nothing is allocated for each
// pair. What it needs of each graph alone belongs in the `Sketch`, which `pairwise` computes once.
//
// `python -m benchmarks starts` prints what each start gains, and for what share of the time, on
// inputs that were tuned on and on others. Check `python -m benchmarks search networks` too.

namespace gromov::schedule {

/// What the search measures in a problem. It is of one kind, and may also be of the last three.
enum Kind : unsigned {
  smooth = 1U << 0,   ///< A few eigenvectors hold most of both structures, as with distances.
  rough = 1U << 1,    ///< They do not.
  network = 1U << 2,  ///< They do not, and both structures are sparse.
  copies = 1U << 3,   ///< Large networks that the best plan so far shows to be nearly the same.
  steep = 1U << 4,    ///< The node term far outweighs the structure.
  settled = 1U << 5,  ///< The node term settles nearly every partner.
  relaxed = 1U << 6,  ///< Semi-relaxed.
  parts = 1U << 7,    ///< Semi-relaxed, with few columns.
  other = 1U << 8,    ///< Other partial plans or KL losses, or q other than 2.
  merged = 1U << 9,   ///< Semi-relaxed, partial or KL, where coarse copies stand for the graphs.
  hubs = 1U << 10,    ///< Hop counts in networks with hubs.
  edges = 1U << 11,   ///< The edge term, which alignments do not see, is much of the cost,
  bonded = 1U << 12,  ///< or even most of it.
  any = ~0U,
};

struct Row {
  Effort effort;
  const Start* start;
  int attempts;
  int agreeing;  ///< The row is left once so many descents have reached the best cost.
  int least_size;
  int most_size;
  unsigned kinds;
};

using enum Effort;
inline constexpr int all = Summaries::kAnySize;

/// Which starts run, in this order. `fast` takes only the first that gives a plan, and each effort
/// goes on from the one below.
// clang-format off
inline constexpr Row kRows[] = {
  // effort  start      attempts agreeing  size     kinds
  {fast,     &kPartition,    1,  all,    64, all,   parts},
  {fast,     &kAnnealing,    1,  all,    64, all,   network},
  {fast,     &kAlignment,    1,  all,    64, all,   smooth | rough},
  {fast,     &kCoarse,       1,  all,    64, all,   merged},
  {fast,     &kProduct,      1,  all,     0, all,   any},

  {balanced, &kPartition,    3,  all,     0, all,   parts},
  {balanced, &kPartition,    5,    3,     0, 200,   parts},
  {balanced, &kAnnealing,    1,  all,     0, all,   network | copies | hubs},
  {balanced, &kAlignment,    3,  all,     0,  63,   smooth | rough | network},
  {balanced, &kAlignment,    1,    2,    64, 287,   smooth},
  {balanced, &kAlignment,    2,    2,   361, 600,   smooth},  // Finer than `fast` has looked.
  {balanced, &kAlignment,    3,    2,    64, 600,   rough | network},
  {balanced, &kMirror,       1,  all,   201, all,   smooth | rough},
  {balanced, &kCoarse,       8,  all,     0, all,   merged},
  {balanced, &kLocalSearch,  1,  all,     0, all,   any},
  {balanced, &kProduct,      1,  all,   201, all,   network},
  {balanced, &kProfiles,     1,  all,     0, all,   relaxed | other | edges | merged},
  {balanced, &kAnchor,       4,  all,     0, all,   relaxed | other | bonded},
  {balanced, &kGrownAnchor,  4,  all,     0, all,   relaxed},
  {balanced, &kEscape,       2,  all,     0, all,   relaxed | other | bonded},
  {balanced, &kEscape,       1,  all,     0, 399,   merged},
  {balanced, &kAnchor,       4,    3,     0, all,   steep},
  {balanced, &kEscape,       1,    3,     0, all,   steep},
  {balanced, &kEscape,       1,  all,     0,  63,   smooth},
  {balanced, &kEscape,       4,  all,     0, 600,   rough},
  {balanced, &kEscape,       4,  all,     0, 200,   network},

  {thorough, &kPartition,   20,  all,     0, all,   parts},
  {thorough, &kAnnealing,   12,  all,     0, all,   network | copies | hubs},
  {thorough, &kAlignment,   24,  all,     0, all,   smooth | rough | network | settled},
  {thorough, &kCoarse,      32,  all,     0, all,   merged},
  {thorough, &kEscape,       2,  all,     0, all,   smooth | rough | network | merged},
  {thorough, &kAnchor,      24,  all,     0, all,   smooth | rough | network | settled | merged},
  {thorough, &kAnchor,      48,  all,     0, all,   relaxed | other | steep},
  {thorough, &kGrownAnchor, 48,  all,     0, all,   relaxed},
  {thorough, &kEscape,       3,  all,     0, all,   ~(copies | parts)},
};
// clang-format on

}  // namespace gromov::schedule
