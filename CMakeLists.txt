cmake_minimum_required(VERSION 3.24)
set(version_file ${CMAKE_CURRENT_SOURCE_DIR}/python/gromov/_base/version.py)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${version_file})
file(STRINGS ${version_file} version_line REGEX "^__version__")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version_line}")
project(gromov VERSION ${version} LANGUAGES CXX)

option(GROMOV_PYTHON "Build the Python extension" OFF)
option(GROMOV_TESTS "Build the C++ tests" OFF)
option(GROMOV_UNITY "Compile each folder as one unit: faster as a whole, slower to edit" ON)
set(GROMOV_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE AND PROJECT_IS_TOP_LEVEL)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

include(CheckCXXSymbolExists)
include(cmake/compiler.cmake)
gromov_flags(flags -Wall -Wextra -fno-math-errno)
# Without fused multiply-adds every instruction set rounds alike, so results have the same bits.
gromov_flags(unfused -ffp-contract=off)
check_cxx_symbol_exists(__ARM_FEATURE_FMA "" GROMOV_HAS_ARM_FMA)
if(GROMOV_HAS_ARM_FMA)
  gromov_flags(unfused -ffp-contract=off -include${PROJECT_SOURCE_DIR}/src/base/unfused_neon.h)
endif()
add_compile_options(${flags} ${unfused})
if(GROMOV_SANITIZE)
  add_compile_options(-fsanitize=${GROMOV_SANITIZE} -fno-sanitize-recover=all -O1 -g1)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${GROMOV_SANITIZE})
endif()

if(GROMOV_PYTHON)
  find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
  # The Python packages nanobind and cmeel-eigen carry CMake packages.
  execute_process(
    COMMAND ${Python_EXECUTABLE} -c
            "import nanobind, pathlib; print(pathlib.Path(nanobind.__file__).parents[1], end='')"
    OUTPUT_VARIABLE site_packages COMMAND_ERROR_IS_FATAL ANY)
  list(APPEND CMAKE_PREFIX_PATH ${site_packages} ${site_packages}/cmeel.prefix)
endif()
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(Threads REQUIRED)

include(cmake/unity.cmake)
file(GLOB sources CONFIGURE_DEPENDS src/*/*.cpp src/solve/*/*.cpp)
add_library(gromov STATIC ${sources})
add_library(gromov::gromov ALIAS gromov)
target_compile_features(gromov PUBLIC cxx_std_20)
target_include_directories(gromov
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>
  PRIVATE src)
target_link_libraries(gromov PUBLIC Eigen3::Eigen Threads::Threads)
gromov_unite_folders(gromov)

include(cmake/kernels.cmake)
include(cmake/install.cmake)
if(GROMOV_PYTHON)
  add_subdirectory(bindings)
endif()
if(GROMOV_TESTS)
  enable_testing()
  add_subdirectory(tests/cpp)
endif()
