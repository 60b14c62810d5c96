#pragma once

#include "base/grid.h"

namespace gromov {

/// Leaves the padding of `out` zero.
void assign_transposed(Grid& out, ConstView matrix);

bool is_symmetric(ConstView square);

}  // namespace gromov
