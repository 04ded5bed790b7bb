# With CMAKE_UNITY_BUILD, the sources of one folder are compiled as one. Most of the time for a file goes to the
# headers and templates that its neighbours use too. So the private names of a folder must not clash.
function(lanewise_join_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS ARGN)
    cmake_path(GET source PARENT_PATH folder)
    file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${folder})
    string(MAKE_C_IDENTIFIER ${folder} group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# lanewise_room(USES room… LIBRARIES library… EXCEPT folder)
#
# Makes the calling folder a room: a static library of every source under it, named after the folder, so that
# src/back/cpu is lanewise_back_cpu. USES names the other rooms that it may include, by folder.
function(lanewise_room)
  cmake_parse_arguments(room "" "EXCEPT" "USES;LIBRARIES" ${ARGN})
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR}/src ${CMAKE_CURRENT_SOURCE_DIR})
  string(REPLACE "/" "_" target lanewise_${folder})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  if(room_EXCEPT)
    list(FILTER sources EXCLUDE REGEX "/src/${folder}/${room_EXCEPT}/")
  endif()
  list(TRANSFORM room_USES REPLACE "/" "_")
  list(TRANSFORM room_USES PREPEND lanewise_)

  add_library(${target} STATIC ${sources})
  lanewise_join_by_folder(${target} ${sources})
  target_include_directories(${target} PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src>)
  target_link_libraries(${target} PUBLIC ${room_USES} PRIVATE ${room_LIBRARIES})
endfunction()

# lanewise_test_program(name FOLDERS folder… ROOMS room…)
#
# One GoogleTest program, bin/tests/NAME, from every source in those folders of tests/.
function(lanewise_test_program name)
  cmake_parse_arguments(test "" "" "FOLDERS;ROOMS" ${ARGN})
  list(TRANSFORM test_FOLDERS APPEND "/*.cpp")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${test_FOLDERS})
  list(TRANSFORM test_ROOMS REPLACE "/" "_")
  list(TRANSFORM test_ROOMS PREPEND lanewise_)

  add_executable(${name} EXCLUDE_FROM_ALL ${sources})
  lanewise_join_by_folder(${name} ${sources})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin/tests)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_compile_definitions(${name} PRIVATE LANEWISE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  # Tests take longer to optimise than to run.
  target_compile_options(${name} PRIVATE -O0)
  target_link_libraries(${name} PRIVATE ${test_ROOMS} GTest::gmock GTest::gtest_main rapidcheck)
  add_dependencies(lanewise_tests ${name})
endfunction()
