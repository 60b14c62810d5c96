#pragma once

// The limits that Linux control groups (containers, Slurm, systemd) put on this process. Each is
// the least over the process's group and those above it, in either version of control groups, and
// infinite if there is none. The kernel's files are read below `root`.

#include <string>

namespace gromov {

double control_group_bytes(const std::string& root = "");

/// The CPU time that the process may use per second, which need not be whole.
double control_group_cores(const std::string& root = "");

}  // namespace gromov
