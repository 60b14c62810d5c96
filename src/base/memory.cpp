#include "base/memory.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <new>
#include <string>
#include <utility>

#include "base/checks.h"

namespace gromov {
namespace {

constexpr double kGibibyte = 1 << 30;

class NotEnoughMemory : public std::bad_alloc {
 public:
  explicit NotEnoughMemory(std::string message) : message_(std::move(message)) {}
  const char* what() const noexcept override { return message_.c_str(); }

 private:
  std::string message_;
};

double memory_limit() {
  double limit =
      static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  if (double container = 0; std::ifstream("/sys/fs/cgroup/memory.max") >> container) {
    limit = std::min(limit, container);
  }
  if (rlimit process{}; getrlimit(RLIMIT_AS, &process) == 0) {
    limit = std::min(limit, static_cast<double>(process.rlim_cur));
  }
  return limit;
}

double rounded_gibibytes(double bytes) { return std::round(bytes / kGibibyte * 10) / 10; }

}  // namespace

void require_memory(double bytes, std::string_view work, std::string_view advice) {
  if (bytes < kGibibyte / 16) return;  // Reading the limits would cost more than small work does.
  const double limit = memory_limit();
  if (bytes <= limit) return;
  throw NotEnoughMemory(concatenate(work, " needs ", rounded_gibibytes(bytes),
                                    " GiB of memory, but the limit here is ",
                                    rounded_gibibytes(limit), " GiB", advice));
}

}  // namespace gromov
