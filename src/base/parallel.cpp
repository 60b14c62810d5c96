#include "base/parallel.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cmath>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

#ifdef __linux__
#include <sched.h>
#endif

#include "base/cancellation.h"
#include "base/checks.h"
#include "base/control_group.h"

namespace gromov {
namespace {

constexpr int kMaxWorkers = 1024;

int allowed_cores() {
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
#endif
  return static_cast<int>(std::thread::hardware_concurrency());
}

int usable_cores() {
  // Threads beyond a quota only wait for their turn. Reading it costs more than a small call does.
  static const double quota = std::ceil(control_group_cores());
  return static_cast<int>(std::min<double>(allowed_cores(), quota));
}

}  // namespace

int worker_count(int n_jobs, std::int64_t tasks) {
  require(n_jobs != 0, "n_jobs must be a number of threads, or -1 for all cores, not 0");
  const std::int64_t wanted = n_jobs > 0 ? n_jobs : usable_cores() + 1 + n_jobs;
  return static_cast<int>(std::clamp<std::int64_t>(std::min(wanted, tasks), 1, kMaxWorkers));
}

void parallel_for(std::int64_t tasks, int workers,
                  const std::function<void(std::int64_t task, int worker)>& body) {
  std::atomic<std::int64_t> next_task = 0;
  std::atomic<bool> stop = false;
  const auto work = [&](int worker) {
    for (std::int64_t task = next_task++; task < tasks && !stop; task = next_task++) {
      checkpoint();
      body(task, worker);
    }
  };
  if (workers <= 1) return work(0);

  std::mutex mutex;
  std::condition_variable finished;
  int running = workers;
  std::exception_ptr failure;
  const auto fail = [&] {
    const std::lock_guard lock(mutex);
    if (!failure) failure = std::current_exception();
    stop = true;
  };
  const auto run_worker = [&](int worker) {
    stop_this_thread_on(stop);
    try {
      work(worker);
    } catch (...) {
      fail();
    }
    const std::lock_guard lock(mutex);
    if (--running == 0) finished.notify_one();
  };
  const auto all_finished = [&] {
    std::unique_lock lock(mutex);
    return finished.wait_for(lock, std::chrono::milliseconds(20), [&] { return running == 0; });
  };

  // The calling thread only watches, so that its Monitor is served however the tasks fall.
  std::vector<std::thread> threads;
  try {
    for (int worker = 0; worker < workers; ++worker) threads.emplace_back(run_worker, worker);
    do {
      checkpoint();
    } while (!all_finished());
  } catch (...) {
    fail();
  }
  for (std::thread& thread : threads) thread.join();
  if (failure) std::rethrow_exception(failure);
}

}  // namespace gromov
