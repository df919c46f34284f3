# bindsmith_add_module(<module> PRESET <file> [LINK_LIBRARIES <target>...] [OUTPUT_DIRECTORY <dir>] [DESTINATION <dir>])
#
# Builds the preset's module, and again whenever a file that went into it changes. It is compiled and linked as a
# target that links to LINK_LIBRARIES would be. DESTINATION installs it, with its stubs and the modules that it inherits.
cmake_policy(VERSION 3.20)
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
set(BINDSMITH_COMMAND "${Python_EXECUTABLE}" -m bindsmith CACHE STRING "How to run bindsmith")

# An empty library whose commands are recorded. Only CMake can evaluate usage requirements in full.
function(_bindsmith_add_probe target)
  add_library(${target} MODULE EXCLUDE_FROM_ALL "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/bindsmith_probe.cpp")
  target_link_libraries(${target} PRIVATE ${ARGN})
  set(recorder "\"${Python_EXECUTABLE}\" \"${CMAKE_CURRENT_FUNCTION_LIST_DIR}/record_command.py\" \"${CMAKE_CXX_COMPILER}\"")
  set_target_properties(${target} PROPERTIES
    RULE_LAUNCH_COMPILE "${recorder}" RULE_LAUNCH_LINK "${recorder}" LINKER_LANGUAGE CXX
    LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.dir"
    DEFINE_SYMBOL "" SKIP_BUILD_RPATH ON LINK_DEPENDS_NO_SHARED OFF
    CXX_SCAN_FOR_MODULES OFF DISABLE_PRECOMPILE_HEADERS ON UNITY_BUILD OFF)
endfunction()

# Sets `result` to the folders in which the installed module looks for libraries. Relative ones start at `destination`.
function(_bindsmith_installed_run_path result destination)
  get_filename_component(destination "${destination}" ABSOLUTE BASE_DIR "${CMAKE_INSTALL_PREFIX}")
  set(folders .)
  foreach(folder IN LISTS CMAKE_INSTALL_RPATH)
    string(REGEX REPLACE "^\\$(ORIGIN|{ORIGIN})" "." folder "${folder}")
    list(APPEND folders "${folder}")
  endforeach()
  foreach(folder ${CMAKE_INSTALL_LIBDIR} lib)
    get_filename_component(folder "${folder}" ABSOLUTE BASE_DIR "${CMAKE_INSTALL_PREFIX}")
    file(RELATIVE_PATH folder "${destination}" "${folder}")
    list(APPEND folders "./${folder}")
  endforeach()
  set(${result} "${folders}" PARENT_SCOPE)
endfunction()

function(bindsmith_add_module module)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "PRESET;OUTPUT_DIRECTORY;DESTINATION" "LINK_LIBRARIES")
  if(NOT ARG_PRESET OR ARG_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "Usage: bindsmith_add_module(<module> PRESET <file> [LINK_LIBRARIES <target>...])")
  endif()
  if(NOT ARG_OUTPUT_DIRECTORY)
    set(ARG_OUTPUT_DIRECTORY python)
  endif()
  get_filename_component(out "${ARG_OUTPUT_DIRECTORY}" ABSOLUTE BASE_DIR "${CMAKE_CURRENT_BINARY_DIR}")
  string(REPLACE "." "/" place "${module}")
  set(binary "${out}/${place}.${Python_SOABI}.so")
  set(depfile "${CMAKE_CURRENT_BINARY_DIR}/${module}.d")
  _bindsmith_add_probe(${module}_probe ${ARG_LINK_LIBRARIES})

  set(options --module "${module}" --probe "$<TARGET_FILE:${module}_probe>" --out "${out}" --depfile "${depfile}")
  if(ARG_DESTINATION)
    set(staged "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${module}_module.dir/installed")
    _bindsmith_installed_run_path(folders "${ARG_DESTINATION}")
    list(TRANSFORM folders PREPEND "--run-path=")
    list(APPEND options --stage "${staged}" --build-tree "${CMAKE_BINARY_DIR}" ${folders})
    install(DIRECTORY "${staged}/" DESTINATION "${ARG_DESTINATION}")
  endif()
  list(JOIN CMAKE_CXX_COMPILER_LAUNCHER " " launcher)
  add_custom_command(
    OUTPUT "${binary}"
    COMMAND "${CMAKE_COMMAND}" -E env "CXX='${CMAKE_CXX_COMPILER}' ${CMAKE_CXX_COMPILER_ARG1}"
            "CMAKE_CXX_COMPILER_LAUNCHER=${launcher}"
            ${BINDSMITH_COMMAND} cmake-build "${ARG_PRESET}" --python "${Python_EXECUTABLE}" ${options}
    COMMAND "${CMAKE_COMMAND}" -E touch_nocreate "${binary}"  # bindsmith leaves a module that is up to date alone
    DEPENDS ${module}_probe
    DEPFILE "${depfile}"
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    COMMENT "Building Python module ${module}"
    VERBATIM)
  add_custom_target(${module}_module ALL DEPENDS "${binary}")
endfunction()
