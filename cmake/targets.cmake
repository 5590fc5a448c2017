# ltod_library(NAME FOLDER... [USES LIBRARY...]): all C and C++ in the folders, but
# for a main.c.
function(ltod_library name)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "" USES)
  list(TRANSFORM given_UNPARSED_ARGUMENTS REPLACE "(.+)" "\\1/*.c;\\1/*.cpp"
       OUTPUT_VARIABLE patterns)
  file(GLOB sources CONFIGURE_DEPENDS ${patterns})
  list(FILTER sources EXCLUDE REGEX "/main\\.c$")
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC ${given_USES})
endfunction()

# ltod_program(NAME FOLDER DESTINATION LIBRARY...): the folder's main.c.
function(ltod_program name folder destination)
  add_executable(${name} ${folder}/main.c)
  target_link_libraries(${name} PRIVATE ${ARGN})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${destination})
endfunction()

# ltod_uses_llvm(LIBRARY COMPONENT...): links LLVM's static libraries into every
# program that has this one. With no relocations to apply, it starts sooner.
function(ltod_uses_llvm target)
  llvm_map_components_to_libnames(libraries ${ARGN})
  target_link_libraries(${target} PUBLIC ${libraries})
  target_include_directories(${target} SYSTEM PUBLIC ${LLVM_INCLUDE_DIRS})
  target_compile_options(${target} PUBLIC $<$<COMPILE_LANGUAGE:CXX>:-fno-exceptions>)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE OFF)
  target_link_options(${target} INTERFACE -fuse-ld=lld -B${LLVM_TOOLS_BINARY_DIR} -no-pie)
  if(NOT LTOD_SANITIZE)
    target_link_options(${target} INTERFACE -static-libstdc++ -static-libgcc)
  endif()
endfunction()
