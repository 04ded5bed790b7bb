# What `cmake --install` installs: the program, its manual and examples, and the libraries as a CMake package.
#
# The libraries are the rooms' own archives, so installing them adds nothing to a build.
include(CMakePackageConfigHelpers)

install(FILES README.md LICENSE TYPE DOC)
install(DIRECTORY docs examples editors TYPE DOC)
install(FILES bench/README.md DESTINATION ${CMAKE_INSTALL_DOCDIR}/bench)
install(DIRECTORY include/lanewise TYPE INCLUDE)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Lanewise)

# A room's target, and those of all the rooms that it uses.
function(lanewise_rooms_under target result)
  set(found ${target})
  get_target_property(used ${target} LINK_LIBRARIES)
  list(FILTER used INCLUDE REGEX "^lanewise_")
  foreach(each IN LISTS used)
    lanewise_rooms_under(${each} below)
    list(APPEND found ${below})
  endforeach()
  list(REMOVE_DUPLICATES found)
  set(${result} ${found} PARENT_SCOPE)
endfunction()

# Offers a room as Lanewise::NAME, also to a project that adds this one as a folder. Each component has a file of its
# own, so that the package looks only for what the components asked for need.
function(lanewise_component name target)
  lanewise_rooms_under(${target} targets)
  list(REMOVE_ITEM targets ${installed_rooms})
  foreach(each IN LISTS targets)
    string(REPLACE lanewise_ private_ export_name ${each})
    set_target_properties(${each} PROPERTIES EXPORT_NAME ${export_name})
  endforeach()
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  target_compile_features(${target} INTERFACE cxx_std_20)
  if(LANEWISE_SANITIZE)
    target_link_options(${target} INTERFACE "$<INSTALL_INTERFACE:${sanitizer_link_options}>")
  endif()
  add_library(Lanewise::${name} ALIAS ${target})

  install(TARGETS ${targets} EXPORT ${name} INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(EXPORT ${name} FILE Lanewise_${name}.cmake NAMESPACE Lanewise:: DESTINATION ${package_folder})
  set(installed_rooms ${installed_rooms} ${targets} PARENT_SCOPE)
endfunction()

set(installed_rooms "")
lanewise_component(spirv lanewise_passes)
lanewise_component(run lanewise_api)
lanewise_component(codegen lanewise_hooks)
# These two need nothing else.
install(TARGETS lanewise lanewise_c EXPORT whole INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT whole FILE Lanewise_whole.cmake NAMESPACE Lanewise:: DESTINATION ${package_folder})
if(LANEWISE_SANITIZE)
  target_link_options(lanewise_c INTERFACE "$<INSTALL_INTERFACE:${sanitizer_link_options}>")
endif()

get_directory_property(llvm_version DIRECTORY src/back/cpu DEFINITION LLVM_PACKAGE_VERSION)
get_directory_property(llvm_libraries DIRECTORY src/back/cpu DEFINITION llvm_libraries)
string(REGEX MATCH "^[0-9]+\\.[0-9]+" llvm_version ${llvm_version})
configure_file(cmake/LanewiseConfig.cmake.in LanewiseConfig.cmake @ONLY)
write_basic_package_version_file(LanewiseConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/LanewiseConfig.cmake ${PROJECT_BINARY_DIR}/LanewiseConfigVersion.cmake
  cmake/LanewiseShaders.cmake DESTINATION ${package_folder})
