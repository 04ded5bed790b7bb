cmake_minimum_required(VERSION 3.25)
project(ObjectFile LANGUAGES C)

find_package(Threads REQUIRED)
find_package(Lanewise REQUIRED COMPONENTS program)

add_executable(object_file saxpy_main.c)
lanewise_add_shader(object_file ../saxpy.comp)
target_link_libraries(object_file PRIVATE Threads::Threads)
