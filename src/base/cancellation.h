#pragma once

#include <atomic>
#include <cstdint>

namespace gromov {

/// Gives the thread's Monitor its turn, and throws if the call is cancelled. It costs about 30 ns;
/// long loops call it at least every few milliseconds.
void checkpoint();

/// Counts work for the thread's Monitor. Only the outermost Progress of a call is reported.
class Progress {
 public:
  explicit Progress(std::int64_t total);
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  /// May be called from any thread.
  void advance(std::int64_t units = 1) { done_.fetch_add(units, std::memory_order_relaxed); }

  std::int64_t done() const { return done_.load(std::memory_order_relaxed); }
  std::int64_t total() const { return total_; }

 private:
  std::atomic<std::int64_t> done_ = 0;
  std::int64_t total_;
};

/// What checkpoint() throws on a worker thread whose loop has been stopped.
struct WorkerStopped {};

/// Makes checkpoint() on this worker thread throw once `stop` is set. `stop` outlives the thread.
void stop_this_thread_on(const std::atomic<bool>& stop);

}  // namespace gromov
