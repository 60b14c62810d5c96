#include <chrono>
#include <exception>
#include <thread>
#include <utility>

#include "bindings.h"

namespace gromov::bindings {
namespace {

/// Before 3.14, an exiting Python ends each thread that asks for the GIL with pthread_exit(), which
/// aborts the process when it unwinds C++ frames. This stops the unwinding at its own frame, and
/// sleeps there, as later Pythons do.
class SleepIfUnwound {
 public:
  SleepIfUnwound() = default;
  SleepIfUnwound(const SleepIfUnwound&) = delete;
  SleepIfUnwound& operator=(const SleepIfUnwound&) = delete;
  ~SleepIfUnwound() {
    while (!is_dismissed_) std::this_thread::sleep_for(std::chrono::hours(1));
  }
  void dismiss() { is_dismissed_ = true; }

 private:
  bool is_dismissed_ = false;
};

/// Has a frame of its own: inside a destructor, the compiler may terminate without running the
/// guard.
[[gnu::noinline]] void take_gil_or_sleep(PyThreadState* thread) {
  SleepIfUnwound guard;
  PyEval_RestoreThread(thread);
  guard.dismiss();
}

}  // namespace

WithoutGil::WithoutGil(Monitor::Callback callback)
    : callback_(std::move(callback)),
      monitor_([this](std::int64_t done, std::int64_t total) { call_with_gil(done, total); }),
      thread_(PyEval_SaveThread()) {}

WithoutGil::~WithoutGil() { take_gil_or_sleep(thread_); }

void WithoutGil::call_with_gil(std::int64_t done, std::int64_t total) {
  std::exception_ptr error;
  SleepIfUnwound guard;  // Python code in the callback may also give up the GIL and ask for it.
  PyEval_RestoreThread(thread_);
  try {
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    callback_(done, total);
  } catch (const std::exception&) {
    error = std::current_exception();
  }
  thread_ = PyEval_SaveThread();
  guard.dismiss();
  if (error) std::rethrow_exception(error);
}

}  // namespace gromov::bindings
