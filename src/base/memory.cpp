#include "base/memory.h"

#ifdef _WIN32
#ifndef NOMINMAX
#define NOMINMAX
#endif
#define WIN32_LEAN_AND_MEAN
#include <windows.h>
#else
#include <sys/resource.h>
#include <unistd.h>
#endif

#include <algorithm>
#include <cmath>
#include <fstream>
#include <new>
#include <string>
#include <utility>

#include "base/checks.h"
#include "base/control_group.h"

namespace gromov {
namespace {

constexpr double kGibibyte = 1 << 30;
/// Room for what the estimates leave out: vectors, stacks and the allocator's slack.
constexpr double kUncounted = kGibibyte / 16;

class NotEnoughMemory : public std::bad_alloc {
 public:
  explicit NotEnoughMemory(std::string message) : message_(std::move(message)) {}
  const char* what() const noexcept override { return message_.c_str(); }

 private:
  std::string message_;
};

/// A limit, and how much of what it counts this process holds already.
struct Allowance {
  double limit = 0;
  double used = 0;

  double left() const { return limit - used; }
};

#ifdef _WIN32

Allowance tightest_allowance() {
  MEMORYSTATUSEX status{};
  status.dwLength = sizeof status;
  if (!GlobalMemoryStatusEx(&status)) return {HUGE_VAL};
  return {static_cast<double>(status.ullTotalPhys)};
}

#else

double process_limit(int resource) {
  rlimit process{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(resource, &process);
  return static_cast<double>(process.rlim_cur);
}

/// Without /proc, as on macOS, what the process holds counts as nothing.
Allowance tightest_allowance() {
  const auto page = static_cast<double>(sysconf(_SC_PAGESIZE));
  double mapped = 0;
  double resident = 0;
  double of_files = 0;
  double skipped = 0;
  double data = 0;
  std::ifstream("/proc/self/statm") >> mapped >> resident >> of_files >> skipped >> skipped >> data;
  const double machine = static_cast<double>(sysconf(_SC_PHYS_PAGES)) * page;
  return std::min(
      {Allowance{std::min(machine, control_group_bytes()), (resident - of_files) * page},
       Allowance{process_limit(RLIMIT_AS), mapped * page},
       Allowance{process_limit(RLIMIT_DATA), data * page}},
      [](const Allowance& a, const Allowance& b) { return a.left() < b.left(); });
}

#endif

double rounded_gibibytes(double bytes) { return std::round(bytes / kGibibyte * 100) / 100; }

}  // namespace

void require_memory(double bytes, std::string_view work, std::string_view advice) {
  if (bytes < kGibibyte / 16) return;  // Reading the limits would cost more than small work does.
  const Allowance allowance = tightest_allowance();
  if (bytes + kUncounted <= allowance.left()) return;
  throw NotEnoughMemory(concatenate(
      work, " needs ", rounded_gibibytes(bytes), " GiB of memory, but the limit here is ",
      rounded_gibibytes(allowance.limit), " GiB, of which ",
      rounded_gibibytes(std::max(allowance.left() - kUncounted, 0.0)), " GiB are free", advice));
}

}  // namespace gromov
