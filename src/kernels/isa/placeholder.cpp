#include "kernels/isa/simd.h"
