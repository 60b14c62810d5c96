cmake_minimum_required(VERSION 3.22)
project(gromov_example LANGUAGES CXX)

find_package(gromov REQUIRED)
add_executable(compare compare.cpp)
target_link_libraries(compare PRIVATE gromov::gromov)
