cmake_minimum_required(VERSION 3.25)
project(RunScript LANGUAGES CXX)

find_package(Lanewise REQUIRED COMPONENTS run)

add_executable(run_script run_script.cpp)
target_link_libraries(run_script PRIVATE Lanewise::run)
