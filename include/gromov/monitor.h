#pragma once

#include <cstdint>
#include <functional>
#include <memory>

namespace gromov {

/// Watches every gromov call that this thread makes while the object lives.
///
/// The callback runs on this thread about every 50 ms, with the units of work done and their total
/// (both 0 for a call that does not count its work). To cancel, throw from it: the call joins its
/// threads and lets the exception through.
class Monitor {
 public:
  using Callback = std::function<void(std::int64_t done, std::int64_t total)>;

  explicit Monitor(Callback callback);
  ~Monitor();
  Monitor(const Monitor&) = delete;
  Monitor& operator=(const Monitor&) = delete;

  struct State;

 private:
  std::unique_ptr<State> state_;
};

}  // namespace gromov
