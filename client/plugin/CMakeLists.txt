ltod_sources(sources .)
add_library(ltod-plugin MODULE ${sources})
target_link_libraries(ltod-plugin PRIVATE ld)
# It exports only `onload`. GNU ld closes it while GLib's hooks still exist.
target_link_options(ltod-plugin PRIVATE LINKER:--exclude-libs=ALL
                    LINKER:-z,nodelete)
set_target_properties(ltod-plugin PROPERTIES
                      PREFIX ""
                      LIBRARY_OUTPUT_DIRECTORY ${LTOD_PRIVATE})

# A running linker cannot take in ASan, so the plugin gets its own copy of its
# libraries, with only the checks that need no runtime.
if(LTOD_SANITIZE)
  foreach(library ld client bitcode proto)
    target_sources(ltod-plugin PRIVATE $<TARGET_PROPERTY:${library},SOURCES>)
  endforeach()
  target_compile_options(ltod-plugin PRIVATE -fsanitize-trap=undefined
                         -fno-sanitize=address,fuzzer-no-link)
endif()
