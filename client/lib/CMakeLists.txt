# The public API: `client` for our own programs, and libltod.so for others.
ltod_sources(sources .)
add_library(client STATIC ${sources})
target_link_libraries(client PUBLIC bitcode)

add_library(libltod SHARED $<TARGET_OBJECTS:client>)
target_link_libraries(libltod PRIVATE bitcode)
set_target_properties(libltod PROPERTIES
                      OUTPUT_NAME ltod
                      LINKER_LANGUAGE C
                      VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR}
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
