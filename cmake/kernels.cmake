# Compiles src/kernels/isa once per instruction set; src/kernels/dispatch.h picks one at run time.
file(GLOB kernel_sources CONFIGURE_DEPENDS src/kernels/isa/*.cpp)

# GCC would pack a pivot's few scalar words into vectors, which lengthens its chain of dependent steps.
gromov_flags(unpacked -fno-tree-slp-vectorize)
set_source_files_properties(src/kernels/isa/mask_simplex.cpp PROPERTIES COMPILE_OPTIONS ${unpacked})

function(gromov_add_kernels name)
  add_library(gromov_${name} OBJECT ${kernel_sources})
  target_include_directories(gromov_${name} PRIVATE include src)
  target_compile_definitions(gromov_${name} PRIVATE GROMOV_ISA=${name})
  gromov_flags(flags ${ARGN})
  target_compile_options(gromov_${name} PRIVATE ${flags})
  target_sources(gromov PRIVATE $<TARGET_OBJECTS:gromov_${name}>)
endfunction()

# Without AVX, eight floats are two registers. They never pass between files, so their ABI is no matter.
gromov_add_kernels(portable -Wno-psabi)
# The compiler knows its target. CMAKE_SYSTEM_PROCESSOR does not when a Mac builds for the other kind.
include(CheckCXXSymbolExists)
check_cxx_symbol_exists(__x86_64__ "" GROMOV_X86_64)
if(GROMOV_X86_64)
  set(avx2_flags -mavx2 -mbmi -mbmi2 -mpopcnt)
  gromov_add_kernels(avx2 ${avx2_flags})
  gromov_add_kernels(avx512 ${avx2_flags} -mavx512f -mavx512dq -mavx512bw -mavx512vl)
endif()
