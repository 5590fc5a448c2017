ltod_sources(sources .)
add_library(ltod-plugin MODULE ${sources})
target_link_libraries(ltod-plugin PRIVATE ld)
# It exports only `onload`. GNU ld closes it while GLib's hooks still exist.
target_link_options(ltod-plugin PRIVATE LINKER:--exclude-libs=ALL
                    LINKER:-z,nodelete)
set_target_properties(ltod-plugin PROPERTIES
                      PREFIX ""
                      LIBRARY_OUTPUT_DIRECTORY ${LTOD_PRIVATE})
