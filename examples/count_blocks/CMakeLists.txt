cmake_minimum_required(VERSION 3.25)
project(CountBlocks LANGUAGES CXX)

find_package(Lanewise REQUIRED)

add_executable(count_blocks count_blocks.cpp)
target_link_libraries(count_blocks PRIVATE Lanewise::spirv)
