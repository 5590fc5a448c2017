pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET GLOBAL jansson)

# The public API: `client` for our own programs, and libltod.so for others.
ltod_library(client lib USES formats settings wire)
add_library(libltod SHARED $<TARGET_OBJECTS:client>)
target_link_libraries(libltod PRIVATE formats settings wire)
set_target_properties(libltod PROPERTIES
                      OUTPUT_NAME ltod
                      LINKER_LANGUAGE C
                      VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR}
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

ltod_library(ld ld USES client)
ltod_library(backend backend USES ld)
ltod_library(doctor doctor USES backend)
ltod_library(dtlto dtlto USES backend PkgConfig::JANSSON)
ltod_program(ltod-dtlto dtlto ${LTOD_BIN} dtlto)
ltod_program(ltod-relay relay ${LTOD_PRIVATE} tls)

# The `ltod` command. The report's page is compiled in, as a list of bytes.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS cli/report/page.html)
file(READ cli/report/page.html page HEX)
string(REGEX REPLACE "(..)" "0x\\1," page "${page}")
file(CONFIGURE OUTPUT page.inc CONTENT "${page}\n")
ltod_library(cli cli cli/report USES doctor records store PkgConfig::JANSSON)
target_include_directories(cli PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
ltod_program(ltod-command cli ${LTOD_BIN} cli)
set_target_properties(ltod-command PROPERTIES OUTPUT_NAME ltod)

# The plugin for mold, gold and GNU ld. It exports only `onload`. GNU ld closes it
# while GLib's hooks still exist.
file(GLOB sources CONFIGURE_DEPENDS plugin/*.c)
add_library(ltod-plugin MODULE ${sources})
target_link_libraries(ltod-plugin PRIVATE ld)
target_link_options(ltod-plugin PRIVATE LINKER:--exclude-libs=ALL LINKER:-z,nodelete)
set_target_properties(ltod-plugin PROPERTIES
                      PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${LTOD_PRIVATE})
# A running linker cannot take in ASan, so the plugin gets its own copy of its
# libraries, with only the checks that need no runtime.
if(LTOD_SANITIZE)
  foreach(library ld client formats settings wire base)
    target_sources(ltod-plugin PRIVATE $<TARGET_PROPERTY:${library},SOURCES>)
  endforeach()
  target_compile_options(ltod-plugin PRIVATE -fsanitize-trap=undefined
                         -fno-sanitize=address,fuzzer-no-link)
endif()

# ld.ltod: lld, with its LTO done by libltod. It has all of LLVM's targets, since
# lld's own LTO finishes the links that the daemon cannot.
find_library(LLD_ELF lldELF HINTS ${LLVM_LIBRARY_DIRS} REQUIRED)
find_library(LLD_COMMON lldCommon HINTS ${LLVM_LIBRARY_DIRS} REQUIRED)
ltod_library(lld_hooks lld USES ld ${LLD_ELF} ${LLD_COMMON})
ltod_uses_llvm(lld_hooks ${LLVM_TARGETS_TO_BUILD} debuginfodwarf dtlto lto option passes)
ltod_intercept(lld_hooks ${CMAKE_CURRENT_SOURCE_DIR}/lld/intercepts.def)
ltod_program(ld.ltod lld ${LTOD_BIN} lld_hooks)
add_dependencies(ld.ltod ltod-plugin)
# With LLVM's constructors side by side, the program starts sooner.
target_link_options(ld.ltod PRIVATE LINKER:-z,keep-text-section-prefix)
if(NOT LTOD_SANITIZE)
  target_link_options(ld.ltod PRIVATE LINKER:--strip-debug)
endif()
