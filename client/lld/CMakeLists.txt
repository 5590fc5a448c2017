# ld.ltod: lld, with its LTO done by libltod. It has all of LLVM's targets, since
# lld's own LTO finishes the links that the daemon cannot.
find_library(LLD_ELF lldELF HINTS ${LLVM_LIBRARY_DIRS} REQUIRED)
find_library(LLD_COMMON lldCommon HINTS ${LLVM_LIBRARY_DIRS} REQUIRED)
llvm_map_components_to_libnames(llvm_libraries ${LLVM_TARGETS_TO_BUILD}
                                debuginfodwarf dtlto lto option passes)

ltod_sources(sources .)
add_executable(ld.ltod ${sources})
target_include_directories(ld.ltod SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_compile_options(ld.ltod PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fno-exceptions>)
target_link_libraries(ld.ltod PRIVATE ld ${LLD_ELF} ${LLD_COMMON} ${llvm_libraries})
set_target_properties(ld.ltod PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${LTOD_BIN}
                      POSITION_INDEPENDENT_CODE OFF)
add_dependencies(ld.ltod ltod-plugin)

# With no relocations to apply, and LLVM's constructors side by side, the program
# starts sooner than ld.lld does.
target_link_options(ld.ltod PRIVATE -fuse-ld=lld -B${LLVM_TOOLS_BINARY_DIR} -no-pie
                    LINKER:-z,keep-text-section-prefix)
if(NOT LTOD_SANITIZE)
  target_link_options(ld.ltod PRIVATE -static-libstdc++ -static-libgcc
                      LINKER:--strip-debug)
endif()

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS intercepts.def)
file(STRINGS intercepts.def symbols REGEX "^ *\"_Z")
foreach(symbol ${symbols})
  string(REGEX MATCH "_Z[A-Za-z0-9_]+" symbol ${symbol})
  target_link_options(ld.ltod PRIVATE LINKER:--wrap=${symbol})
endforeach()
