include(FetchContent)
set(INSTALL_GTEST OFF)
set(BUILD_GMOCK OFF)
FetchContent_Declare(googletest
  GIT_REPOSITORY https://github.com/google/googletest.git GIT_TAG v1.14.0
  FIND_PACKAGE_ARGS NAMES GTest)
FetchContent_MakeAvailable(googletest)

file(GLOB test_sources CONFIGURE_DEPENDS *.cpp)
add_executable(gromov_tests ${test_sources})
target_include_directories(gromov_tests PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(gromov_tests PRIVATE gromov GTest::gtest_main)
# The tests' own code is small: compiling it costs more than running it.
gromov_flags(unoptimised -O0)
target_compile_options(gromov_tests PRIVATE ${unoptimised})
gromov_unite_folders(gromov_tests)

# The example program of release 0.2.0, which is not edited.
add_executable(released_example released/compare-0.2.0.cpp)
target_link_libraries(released_example PRIVATE gromov)
target_compile_options(released_example PRIVATE ${unoptimised})
add_dependencies(gromov_tests released_example)
add_test(NAME Released.ExampleRuns COMMAND released_example)

# It replaces operator new, as the sanitizers do, and with a function of POSIX.
if(UNIX AND NOT GROMOV_SANITIZE)
  add_executable(allocation_test allocation/allocation_test.cpp)
  target_link_libraries(allocation_test PRIVATE gromov GTest::gtest_main)
  add_dependencies(gromov_tests allocation_test)
  add_test(NAME Pairwise.AllocatesPerGraphAndNotPerPair COMMAND allocation_test)
endif()

# `make same-bits` compares this file between builds.
add_executable(print_digests EXCLUDE_FROM_ALL digests/print_digests.cpp)
target_include_directories(print_digests PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(print_digests PRIVATE gromov)
target_compile_options(print_digests PRIVATE ${unoptimised})
add_custom_target(digests print_digests > ${PROJECT_BINARY_DIR}/digests.txt)

include(GoogleTest)
gtest_discover_tests(gromov_tests DISCOVERY_MODE PRE_TEST)
