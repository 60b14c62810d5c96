#include "base/cancellation.h"

#include <chrono>
#include <utility>

#include "gromov/monitor.h"

namespace gromov {

using Clock = std::chrono::steady_clock;

struct Monitor::State {
  Callback callback;
  State* outer = nullptr;
  const Progress* progress = nullptr;
  Clock::time_point next_call;
};

namespace {

constexpr std::chrono::milliseconds kCallbackInterval(50);

thread_local Monitor::State* thread_monitor = nullptr;
thread_local const std::atomic<bool>* thread_stop = nullptr;

}  // namespace

Monitor::Monitor(Callback callback)
    : state_(new State{std::move(callback), thread_monitor, nullptr,
                       Clock::now() + kCallbackInterval}) {
  thread_monitor = state_.get();
}

Monitor::~Monitor() { thread_monitor = state_->outer; }

void checkpoint() {
  if (thread_stop != nullptr && thread_stop->load(std::memory_order_relaxed)) throw WorkerStopped{};
  Monitor::State* monitor = thread_monitor;
  if (monitor == nullptr) return;
  const Clock::time_point now = Clock::now();
  if (now < monitor->next_call) return;
  monitor->next_call = now + kCallbackInterval;
  const Progress* progress = monitor->progress;
  monitor->callback(progress ? progress->done() : 0, progress ? progress->total() : 0);
}

Progress::Progress(std::int64_t total) : total_(total) {
  if (thread_monitor != nullptr && thread_monitor->progress == nullptr) {
    thread_monitor->progress = this;
  }
}

Progress::~Progress() {
  if (thread_monitor != nullptr && thread_monitor->progress == this) {
    thread_monitor->progress = nullptr;
  }
}

void stop_this_thread_on(const std::atomic<bool>& stop) { thread_stop = &stop; }

}  // namespace gromov
