# The only code with LLVM in it.
set(LTOD_TARGETS "X86;AArch64" CACHE STRING "The LLVM targets in the worker")
llvm_map_components_to_libnames(llvm_libraries ${LTOD_TARGETS} lto passes)
list(TRANSFORM LTOD_TARGETS REPLACE "(.+)" "TARGET(\\1)" OUTPUT_VARIABLE targets)
list(JOIN targets "" targets)
file(CONFIGURE OUTPUT targets.def CONTENT "${targets}\n")

add_library(llvm INTERFACE)
target_include_directories(llvm SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_link_libraries(llvm INTERFACE ${llvm_libraries})
target_compile_options(llvm INTERFACE $<$<COMPILE_LANGUAGE:CXX>:-fno-exceptions>)
target_link_options(llvm INTERFACE -fuse-ld=lld -B${LLVM_TOOLS_BINARY_DIR})

ltod_sources(sources object)
add_library(object STATIC ${sources})
target_link_libraries(object PUBLIC proto)

ltod_sources(sources . code memo profile unit bridge bridge/code bridge/link
             bridge/memo bridge/profile bridge/unit)
add_executable(ltod-worker ${sources})
target_include_directories(ltod-worker PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
set_target_properties(ltod-worker PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${LTOD_PRIVATE}
                      POSITION_INDEPENDENT_CODE OFF)
if(NOT LTOD_SANITIZE)
  # First, so that its malloc is the one that everything gets.
  find_library(JEMALLOC libjemalloc.a REQUIRED)
  target_link_libraries(ltod-worker PRIVATE ${JEMALLOC})
  target_link_options(ltod-worker PRIVATE -static-libstdc++ -static-libgcc)
endif()
target_link_libraries(ltod-worker PRIVATE bitcode job object store llvm)

# A file that defines __wrap_NAME, itself or with INTERCEPT, gets LLVM's calls of
# NAME.
foreach(source ${sources})
  file(READ ${source} text)
  string(REGEX REPLACE "\"\n +\"" "" text "${text}")
  string(REGEX REPLACE "\nINTERCEPT[^\"]+\"" "__wrap_" text "${text}")
  string(REGEX MATCHALL "__wrap_[A-Za-z0-9_]+" names "${text}")
  list(TRANSFORM names REPLACE "^__wrap_" "LINKER:--wrap=")
  target_link_options(ltod-worker PRIVATE ${names})
endforeach()
# lto::LTO has no public way to take summaries that are parsed already. The
# function codec copies raw fields and reads analyses that LLVM keeps private.
ltod_sources(codec bridge/memo)
set_source_files_properties(bridge/link/link.cpp ${codec} PROPERTIES
                            COMPILE_OPTIONS -fno-access-control)
# The relocations and the early binding are for BOLT. The build id is in every
# key.
target_link_options(ltod-worker PRIVATE -no-pie LINKER:--emit-relocs,-z,now
                    LINKER:--build-id=sha1
                    LINKER:--export-dynamic-symbol=llvmGetPassPluginInfo)
