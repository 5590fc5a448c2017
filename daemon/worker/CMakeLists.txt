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
