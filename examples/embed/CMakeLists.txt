cmake_minimum_required(VERSION 3.25)
project(Embed LANGUAGES C)

find_package(Lanewise REQUIRED COMPONENTS c)

add_executable(embed embed.c)
target_link_libraries(embed PRIVATE Lanewise::c)
