#pragma once

#include <limits>

namespace gromov {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

}  // namespace gromov
