set(LTOD_TARGETS "X86;AArch64" CACHE STRING "The LLVM targets in the worker")
list(TRANSFORM LTOD_TARGETS REPLACE "(.+)" "TARGET(\\1)" OUTPUT_VARIABLE targets)
list(JOIN targets "" targets)
file(CONFIGURE OUTPUT targets.def CONTENT "${targets}\n")

ltod_library(profiler profiler USES records)
ltod_library(restore restore USES formats)

ltod_library(bridge bridge/api bridge/codec bridge/internals USES profiler restore)
ltod_uses_llvm(bridge ${LTOD_TARGETS} lto passes)
target_include_directories(bridge PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
# The worker is its own pass plugin.
target_link_options(bridge INTERFACE LINKER:--undefined=llvmGetPassPluginInfo
                    LINKER:--export-dynamic-symbol=llvmGetPassPluginInfo)

# Only bridge/internals may touch LLVM's private members or intercept its calls.
file(GLOB internals CONFIGURE_DEPENDS bridge/internals/*.cpp)
set_source_files_properties(${internals} PROPERTIES
                            COMPILE_OPTIONS -fno-access-control)
ltod_intercept(bridge ${CMAKE_CURRENT_SOURCE_DIR}/bridge/internals/intercepts.def)

ltod_library(worker jobs module_cache thin_link function_cache function_cache/ir
             function_cache/code profile runtime USES action bridge)

if(NOT LTOD_SANITIZE)
  # First, so that its malloc is the one that everything gets.
  find_library(JEMALLOC libjemalloc.a REQUIRED)
endif()
ltod_program(ltod-worker . ${LTOD_PRIVATE} ${JEMALLOC} worker sandbox)
# The relocations and the early binding are for BOLT. The build id is in every
# key.
target_link_options(ltod-worker PRIVATE LINKER:--emit-relocs,-z,now
                    LINKER:--build-id=sha1)
