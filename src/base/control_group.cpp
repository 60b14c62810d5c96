#include "base/control_group.h"

#include <algorithm>
#include <fstream>
#include <limits>
#include <optional>
#include <sstream>
#include <vector>

namespace gromov {
namespace {

constexpr double kNoLimit = std::numeric_limits<double>::infinity();

bool lists(const std::string& comma_separated, const std::string& name) {
  return ("," + comma_separated + ",").find("," + name + ",") != std::string::npos;
}

/// The process's group in the hierarchy of a controller. That of version 2 has the name "".
std::optional<std::string> own_group(const std::string& root, const std::string& controller) {
  std::ifstream file(root + "/proc/self/cgroup");
  for (std::string id, controllers, group; std::getline(file, id, ':') &&
                                           std::getline(file, controllers, ':') &&
                                           std::getline(file, group);) {
    if (lists(controllers, controller)) return group;
  }
  return std::nullopt;
}

/// The folders of the process's group and of the groups above it, as far as they are mounted.
std::vector<std::string> group_folders(const std::string& root, const std::string& controller) {
  std::vector<std::string> folders;
  std::ifstream mounts(root + "/proc/self/mountinfo");
  for (std::string line; std::getline(mounts, line);) {
    const std::size_t separator = line.find(" - cgroup");
    if (separator == std::string::npos) continue;
    std::string skipped;
    std::string top;  // The group that is mounted. A container may see only its own.
    std::string mount_point;
    std::string type;
    std::string options;
    std::istringstream(line) >> skipped >> skipped >> skipped >> top >> mount_point;
    std::istringstream(line.substr(separator)) >> skipped >> type >> skipped >> options;
    const bool is_version_2 = type == "cgroup2";
    if (!is_version_2 && !lists(options, controller)) continue;
    const auto group = own_group(root, is_version_2 ? "" : controller);
    if (top == "/") top.clear();
    if (!group || !(*group + "/").starts_with(top + "/")) continue;
    const std::string base = root + mount_point;
    for (std::string below = group->substr(top.size());; below.resize(below.rfind('/'))) {
      folders.push_back(base + below);
      if (below.empty()) break;
    }
  }
  return folders;
}

/// The number at this place in a file. The kernel writes "max" or -1 for no limit.
double limit_in(const std::string& path, int place = 0) {
  std::ifstream file(path);
  double value = 0;
  for (int k = 0; k <= place; ++k) file >> value;
  if (!file || value <= 0) return kNoLimit;
  return value;
}

double share(double quota, double period) { return period < kNoLimit ? quota / period : kNoLimit; }

}  // namespace

double control_group_bytes(const std::string& root) {
  double bytes = kNoLimit;
  for (const std::string& folder : group_folders(root, "memory")) {
    bytes = std::min(
        {bytes, limit_in(folder + "/memory.max"), limit_in(folder + "/memory.limit_in_bytes")});
  }
  return bytes;
}

double control_group_cores(const std::string& root) {
  double cores = kNoLimit;
  for (const std::string& folder : group_folders(root, "cpu")) {
    cores = std::min(
        {cores, share(limit_in(folder + "/cpu.max"), limit_in(folder + "/cpu.max", 1)),
         share(limit_in(folder + "/cpu.cfs_quota_us"), limit_in(folder + "/cpu.cfs_period_us"))});
  }
  return cores;
}

}  // namespace gromov
