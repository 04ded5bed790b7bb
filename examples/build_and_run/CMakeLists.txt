cmake_minimum_required(VERSION 3.25)
project(BuildAndRun LANGUAGES CXX)

find_package(Lanewise REQUIRED COMPONENTS run)

add_executable(build_and_run build_and_run.cpp)
target_link_libraries(build_and_run PRIVATE Lanewise::run)
