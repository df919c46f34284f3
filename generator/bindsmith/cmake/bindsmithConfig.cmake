# bindsmith_add_module(<module> PRESET <file> [LINK_LIBRARIES <target>...] [OUTPUT_DIRECTORY <dir>] [DESTINATION <dir>])
#
# Builds the preset's module, and again whenever a file that went into it changes. The linked targets lend it their
# include folders, definitions and code. DESTINATION installs it, with its stubs and the modules that it inherits.
cmake_policy(VERSION 3.20)
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
set(BINDSMITH_COMMAND "${Python_EXECUTABLE}" -m bindsmith CACHE STRING "How to run bindsmith")

# Appends to `found` the library files of the targets and of all that they link to.
function(_bindsmith_collect_libraries)
  foreach(item IN LISTS ARGN)
    string(REGEX REPLACE "^\\$<LINK_ONLY:(.*)>$" "\\1" item "${item}")
    if(item IN_LIST seen OR item MATCHES "^(::@|\\$<)")
      continue()
    endif()
    list(APPEND seen "${item}")
    if(TARGET "${item}")
      get_target_property(type "${item}" TYPE)
      if(NOT type STREQUAL "INTERFACE_LIBRARY")
        list(APPEND found "$<TARGET_LINKER_FILE:${item}>")
        list(APPEND files "$<TARGET_LINKER_FILE:${item}>")
      endif()
      get_target_property(linked "${item}" INTERFACE_LINK_LIBRARIES)
      if(linked)
        _bindsmith_collect_libraries(${linked})
      endif()
    elseif(item MATCHES "^[-/]")
      list(APPEND found "${item}")
    else()
      list(APPEND found "-l${item}")
    endif()
  endforeach()
  foreach(variable found files seen)
    set(${variable} "${${variable}}" PARENT_SCOPE)
  endforeach()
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
  set(binary "${out}/${module}.${Python_SOABI}.so")
  set(depfile "${CMAKE_CURRENT_BINARY_DIR}/${module}.d")

  add_library(${module}_usage INTERFACE)
  target_link_libraries(${module}_usage INTERFACE ${ARG_LINK_LIBRARIES})
  set(folders "$<TARGET_PROPERTY:${module}_usage,INTERFACE_INCLUDE_DIRECTORIES>")
  set(definitions "$<TARGET_PROPERTY:${module}_usage,INTERFACE_COMPILE_DEFINITIONS>")
  string(TOUPPER "${CMAKE_BUILD_TYPE}" configuration)
  set(flags "${CMAKE_CXX_FLAGS}")
  if(CMAKE_CXX_FLAGS_${configuration} MATCHES "-DNDEBUG")  # it can change the layout of the libraries' classes
    string(APPEND flags " -DNDEBUG")
  endif()
  string(APPEND flags "$<$<BOOL:${folders}>: '-I$<JOIN:${folders},' '-I>'>")
  string(APPEND flags "$<$<BOOL:${definitions}>: '-D$<JOIN:${definitions},' '-D>'>")
  foreach(variable found files seen)
    set(${variable} "")
  endforeach()
  _bindsmith_collect_libraries(${ARG_LINK_LIBRARIES})
  list(TRANSFORM found REPLACE "^.+$" "'\\0'")
  list(JOIN found " " libraries)
  list(JOIN CMAKE_CXX_COMPILER_LAUNCHER " " launcher)

  add_custom_command(
    OUTPUT "${binary}"
    COMMAND "${CMAKE_COMMAND}" -E env "CXX='${CMAKE_CXX_COMPILER}'" "CXXFLAGS=${flags}"
            "LDFLAGS=${CMAKE_MODULE_LINKER_FLAGS} ${libraries}" "CMAKE_CXX_COMPILER_LAUNCHER=${launcher}"
            ${BINDSMITH_COMMAND} build "${ARG_PRESET}" --out "${out}" --python "${Python_EXECUTABLE}" --depfile "${depfile}"
    COMMAND "${CMAKE_COMMAND}" -E touch_nocreate "${binary}"  # bindsmith leaves a module that is up to date alone
    DEPENDS ${files}
    DEPFILE "${depfile}"
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    COMMENT "Building Python module ${module}"
    VERBATIM)
  add_custom_target(${module}_module ALL DEPENDS "${binary}")
  if(ARG_DESTINATION)
    install(DIRECTORY "${out}/" DESTINATION "${ARG_DESTINATION}" PATTERN ".bindsmith-*" EXCLUDE)
  endif()
endfunction()
