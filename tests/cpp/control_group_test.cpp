#include "base/control_group.h"

#include <gtest/gtest.h>

#include <cmath>
#include <filesystem>
#include <fstream>
#include <random>

namespace gromov {
namespace {

/// A folder that stands for the root of a machine.
class ControlGroup : public testing::Test {
 protected:
  void TearDown() override { std::filesystem::remove_all(root_); }

  void write(const std::string& name, const std::string& text) const {
    const std::filesystem::path path = root_ + name;
    std::filesystem::create_directories(path.parent_path());
    std::ofstream(path) << text << '\n';
  }

  double bytes() const { return control_group_bytes(root_); }
  double cores() const { return control_group_cores(root_); }

 private:
  std::string root_ =
      testing::TempDir() + "gromov-groups-" + std::to_string(std::random_device()());
};

TEST_F(ControlGroup, IsUnlimitedWithoutTheFiles) {
  EXPECT_TRUE(std::isinf(bytes()));
  EXPECT_TRUE(std::isinf(cores()));
}

TEST_F(ControlGroup, TakesTheLeastLimitOfNestedGroups) {
  write("/proc/self/cgroup", "0::/slurm/job_7/step:0");
  write("/proc/self/mountinfo",
        "22 1 8:1 / / rw - ext4 /dev/sda1 rw\n"
        "30 22 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw,nsdelegate");
  write("/sys/fs/cgroup/slurm/job_7/step:0/memory.max", "max");
  write("/sys/fs/cgroup/slurm/job_7/step:0/cpu.max", "max 100000");
  write("/sys/fs/cgroup/slurm/job_8/memory.max", "1000");
  EXPECT_TRUE(std::isinf(bytes()));
  EXPECT_TRUE(std::isinf(cores()));
  write("/sys/fs/cgroup/slurm/job_7/memory.max", "2000");
  write("/sys/fs/cgroup/slurm/memory.max", "3000");
  write("/sys/fs/cgroup/slurm/cpu.max", "250000 100000");
  EXPECT_EQ(bytes(), 2000);
  EXPECT_EQ(cores(), 2.5);
}

TEST_F(ControlGroup, ReadsAContainersOwnNamespace) {
  write("/proc/self/cgroup", "0::/");
  write("/proc/self/mountinfo", "30 22 0:26 / /sys/fs/cgroup ro - cgroup2 cgroup rw");
  write("/sys/fs/cgroup/memory.max", "4096");
  EXPECT_EQ(bytes(), 4096);
}

TEST_F(ControlGroup, ReadsVersion1WhereOnlyASubtreeIsMounted) {
  write("/proc/self/cgroup",
        "5:cpuset:/other\n4:memory:/docker/a1/inner\n3:cpu,cpuacct:/docker/a1\n0::/");
  write("/proc/self/mountinfo",
        "31 30 0:27 /docker/a1 /sys/fs/cgroup/memory ro - cgroup cgroup rw,memory\n"
        "32 30 0:27 /docker/a /mnt/neighbour ro - cgroup cgroup rw,memory\n"
        "33 30 0:28 /docker/a1 /sys/fs/cgroup/cpu,cpuacct ro - cgroup cgroup rw,cpu,cpuacct\n"
        "34 30 0:29 / /sys/fs/cgroup/unified ro - cgroup2 cgroup2 rw");
  write("/sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712");
  write("/sys/fs/cgroup/memory/inner/memory.limit_in_bytes", "5000");
  write("/mnt/neighbour/memory.limit_in_bytes", "1");
  write("/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000");
  write("/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1");
  EXPECT_EQ(bytes(), 5000);
  EXPECT_TRUE(std::isinf(cores()));
  write("/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "50000");
  EXPECT_EQ(cores(), 0.5);
}

}  // namespace
}  // namespace gromov
