#include "base/parallel.h"

#include <gtest/gtest.h>

#include <stdexcept>
#include <vector>

#include "base/cancellation.h"
#include "gromov/monitor.h"

namespace gromov {
namespace {

TEST(ParallelFor, RunsEveryTaskOnce) {
  for (const int workers : {1, 2, 7}) {
    std::vector<int> runs(1000);
    parallel_for(1000, workers, [&](std::int64_t task, int worker) {
      EXPECT_LT(worker, workers);
      ++runs[task];
    });
    EXPECT_EQ(runs, std::vector<int>(1000, 1));
  }
}

TEST(ParallelFor, AFailureStopsTheOtherWorkersAndIsRethrown) {
  const auto body = [](std::int64_t task, int) {
    if (task == 1) throw std::domain_error("task 1");
    for (;;) checkpoint();
  };
  EXPECT_THROW(parallel_for(2, 2, body), std::domain_error);
}

TEST(Monitor, SeesProgressAndCancels) {
  for (const int workers : {1, 2}) {
    const Monitor monitor([](std::int64_t done, std::int64_t total) {
      if (done > 0 && total == 5) throw std::range_error("cancelled");
    });
    Progress progress(5);
    const auto body = [&](std::int64_t, int) {
      progress.advance();
      for (;;) checkpoint();
    };
    EXPECT_THROW(parallel_for(5, workers, body), std::range_error);
  }
}

TEST(WorkerCount, IsBoundedByTheTasksAndRefusesZero) {
  EXPECT_EQ(worker_count(8, 3), 3);
  EXPECT_EQ(worker_count(-10000, 3), 1);
  EXPECT_THROW(worker_count(0, 3), std::invalid_argument);
}

}  // namespace
}  // namespace gromov
