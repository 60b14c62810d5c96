#pragma once

#include <string_view>

namespace gromov {

/// Throws a std::bad_alloc that gives both sizes if `bytes` more would exceed the memory of the
/// machine, a control group or the process. `work` is the subject of that sentence: "the distance
/// matrix". `advice` is appended to it as it is.
void require_memory(double bytes, std::string_view work, std::string_view advice = {});

}  // namespace gromov
