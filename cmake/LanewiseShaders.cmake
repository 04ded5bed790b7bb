# lanewise_add_shader(TARGET FILE [NAME name] [OPTIONS flag…] [DEPENDS file…])
#
# Compiles a compute shader into the target as an object, and lets the target include its header, NAME.h. The name is by
# default the file's stem. OPTIONS go to `lanewise compile`, and DEPENDS names the files that the shader includes.
function(lanewise_add_shader target file)
  cmake_parse_arguments(PARSE_ARGV 2 shader "" NAME "OPTIONS;DEPENDS")
  if(shader_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "lanewise_add_shader does not take '${shader_UNPARSED_ARGUMENTS}'")
  endif()
  get_filename_component(file "${file}" ABSOLUTE)
  if(NOT shader_NAME)
    get_filename_component(stem "${file}" NAME_WE)
    string(MAKE_C_IDENTIFIER "${stem}" shader_NAME)
  endif()
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}_shaders")
  set(outputs "${folder}/${shader_NAME}.o" "${folder}/${shader_NAME}.h")
  file(MAKE_DIRECTORY "${folder}")
  add_custom_command(
    OUTPUT ${outputs}
    COMMAND Lanewise::program compile "${file}" ${shader_OPTIONS} -o "${folder}/${shader_NAME}.o"
    DEPENDS Lanewise::program "${file}" ${shader_DEPENDS}
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    COMMENT "Compiling the shader ${shader_NAME}"
    VERBATIM)
  target_sources(${target} PRIVATE ${outputs})
  target_include_directories(${target} PRIVATE "${folder}")
endfunction()
