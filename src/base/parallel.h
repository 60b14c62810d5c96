#pragma once

#include <cstdint>
#include <functional>

namespace gromov {

/// The threads to use for `tasks` tasks: `n_jobs`, or for -1 all cores, for -2 all but one, and so
/// on; never more than the tasks and at least 1. Refuses 0. "All" heeds the CPU affinity and quota.
int worker_count(int n_jobs, std::int64_t tasks);

/// Calls body(task, worker) for every task in [0, tasks), in any order, on `workers` threads.
/// `worker` is in [0, workers) and indexes scratch memory. The first exception stops the loop and
/// is rethrown. No thread outlives the call, so a forked child can use it too.
void parallel_for(std::int64_t tasks, int workers,
                  const std::function<void(std::int64_t task, int worker)>& body);

}  // namespace gromov
