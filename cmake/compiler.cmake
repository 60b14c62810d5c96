if(NOT CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang|IntelLLVM")
  message(FATAL_ERROR "gromov's vector loops need GCC or Clang, not ${CMAKE_CXX_COMPILER_ID}. "
                      "With Visual Studio, install its Clang tools and pass -T ClangCL.")
endif()
if(CMAKE_OSX_ARCHITECTURES MATCHES ";")
  message(FATAL_ERROR "gromov builds for one architecture at a time, not ${CMAKE_OSX_ARCHITECTURES}")
endif()

# Sets `variable` to GCC's flags as this compiler takes them. To clang-cl a bare -Wall means more.
function(gromov_flags variable)
  set(flags ${ARGN})
  if(MSVC)
    list(TRANSFORM flags PREPEND /clang:)
  endif()
  set(${variable} ${flags} PARENT_SCOPE)
endfunction()
