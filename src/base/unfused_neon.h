#pragma once

// On 64-bit ARM the build reads this before every source. Eigen asks for fused multiply-adds by
// name wherever the macro is defined, while ARM's own header does not compile without it.

#include <arm_neon.h>

#undef __ARM_FEATURE_FMA
