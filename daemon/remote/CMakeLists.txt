# The shared server: the program that faces the network, and the sandbox that
# workers enter while it runs.
add_library(remote STATIC guard.c tokens.c)
target_link_libraries(remote PUBLIC proto)

add_executable(ltod-front front.c session.c)
target_link_libraries(ltod-front remote tls)
set_target_properties(ltod-front PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${LTOD_PRIVATE})

pkg_check_modules(SECCOMP REQUIRED IMPORTED_TARGET GLOBAL libseccomp)
add_library(confine STATIC confine.c)
target_link_libraries(confine PUBLIC proto PkgConfig::SECCOMP)
target_link_libraries(ltod-worker PRIVATE confine)

target_sources(daemon PRIVATE listener.c)
target_link_libraries(daemon PUBLIC confine)
