cmake_minimum_required(VERSION 3.25)
project(Retarget LANGUAGES CXX)

set(Lanewise_LLVM_LIBRARIES LLVM) # the shared library, as this program uses it too
find_package(Lanewise REQUIRED COMPONENTS codegen)

add_executable(retarget retarget.cpp)
target_link_libraries(retarget PRIVATE Lanewise::codegen)
