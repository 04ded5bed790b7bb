# What a package has beside the program and the libraries, and how CPack makes one.
find_package(Python3 REQUIRED COMPONENTS Interpreter)
add_custom_command(
  OUTPUT lanewise.1
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/man_page.py $<TARGET_FILE:lanewise> lanewise.1
  DEPENDS man_page.py lanewise
  COMMENT "Writing the man page"
  VERBATIM)
add_custom_target(lanewise_installed ALL DEPENDS lanewise.1)
add_dependencies(lanewise_installed lanewise lanewise_icd lanewise_c lanewise_hooks)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/lanewise.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES completion.bash RENAME lanewise DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES completion.zsh RENAME _lanewise DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions)

file(RELATIVE_PATH to_headers ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(lanewise.pc.in lanewise.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/lanewise.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_PACKAGE_NAME lanewise)
  set(CPACK_PACKAGE_CONTACT "The Lanewise maintainers")
  set(CPACK_PACKAGE_DESCRIPTION "A compiler, a checker, a debugger and a Vulkan compute driver for GLSL, SPIR-V, TGSI and
RenderScript, with libraries for C and C++.")
  set(CPACK_PACKAGE_FILE_NAME lanewise-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS libvulkan1)
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libfmt-dev, spirv-headers, spirv-tools, llvm-19-dev")
  include(CPack)
endif()
