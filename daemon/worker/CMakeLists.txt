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
target_link_libraries(object PUBLIC bitcode)

# All of the worker but main.c, so that tests can link it.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
     *.c *.cpp)
list(FILTER sources EXCLUDE REGEX "^(object/|main\\.c$)")
add_library(worker STATIC ${sources})
target_include_directories(worker PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
set_target_properties(worker PROPERTIES POSITION_INDEPENDENT_CODE OFF)
target_link_libraries(worker PUBLIC bitcode job object store llvm)
# The worker is its own pass plugin.
target_link_options(worker INTERFACE -no-pie
                    LINKER:--undefined=llvmGetPassPluginInfo
                    LINKER:--export-dynamic-symbol=llvmGetPassPluginInfo)

# Only bridge/internals may touch LLVM's private members or intercept its calls.
ltod_sources(internals bridge/internals bridge/memo)
set_source_files_properties(${internals} PROPERTIES
                            COMPILE_OPTIONS -fno-access-control)
include(bridge/internals/intercepts.cmake)
ltod_intercept(worker)

add_executable(ltod-worker main.c)
set_target_properties(ltod-worker PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${LTOD_PRIVATE}
                      POSITION_INDEPENDENT_CODE OFF)
if(NOT LTOD_SANITIZE)
  # First, so that its malloc is the one that everything gets.
  find_library(JEMALLOC libjemalloc.a REQUIRED)
  target_link_libraries(ltod-worker PRIVATE ${JEMALLOC})
  target_link_options(ltod-worker PRIVATE -static-libstdc++ -static-libgcc)
endif()
target_link_libraries(ltod-worker PRIVATE worker)
# The relocations and the early binding are for BOLT. The build id is in every
# key.
target_link_options(ltod-worker PRIVATE LINKER:--emit-relocs,-z,now
                    LINKER:--build-id=sha1)
