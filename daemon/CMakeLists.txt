add_subdirectory(job)
add_subdirectory(store)
add_subdirectory(worker)
add_subdirectory(action)

pkg_check_modules(UV REQUIRED IMPORTED_TARGET GLOBAL libuv>=1.44)
ltod_sources(sources loop)
add_library(loop STATIC ${sources})
target_link_libraries(loop PUBLIC proto PkgConfig::UV)

ltod_sources(sources history link offload sched server)
add_library(daemon STATIC ${sources})
target_link_libraries(daemon PUBLIC farm job loop store PRIVATE supc++)

add_executable(ltod-daemon main.c)
target_link_libraries(ltod-daemon PRIVATE daemon)
set_target_properties(ltod-daemon PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${LTOD_PRIVATE})
add_dependencies(ltod-daemon ltod-worker)

add_subdirectory(farm)
add_subdirectory(remote)
