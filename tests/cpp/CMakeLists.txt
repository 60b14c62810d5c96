find_package(GTest REQUIRED)

file(GLOB test_sources CONFIGURE_DEPENDS *.cpp)
add_executable(gromov_tests ${test_sources})
target_include_directories(gromov_tests PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(gromov_tests PRIVATE gromov GTest::gtest_main)
if(NOT GROMOV_SANITIZE)
  # The tests' own code is small: compiling it costs more than running it.
  target_compile_options(gromov_tests PRIVATE -O0)
endif()

include(GoogleTest)
gtest_discover_tests(gromov_tests DISCOVERY_MODE PRE_TEST)
