pkg_check_modules(GRPC REQUIRED IMPORTED_TARGET GLOBAL grpc libprotobuf-c)
pkg_check_modules(SECCOMP REQUIRED IMPORTED_TARGET GLOBAL libseccomp)
pkg_check_modules(UV REQUIRED IMPORTED_TARGET GLOBAL libuv>=1.44)

ltod_library(action action USES records store)
ltod_library(sandbox sandbox USES base PkgConfig::SECCOMP)
add_subdirectory(worker)

ltod_library(loop loop USES wire PkgConfig::UV)
ltod_library(farm farm USES loop records store)
ltod_library(history history USES records store)
ltod_library(sched sched USES loop records store)
ltod_library(offload offload USES farm sched)
ltod_library(link link USES history offload)
ltod_library(server server USES link sandbox)
ltod_program(ltod-daemon . ${LTOD_PRIVATE} server)
ltod_program(ltod-replay replay ${LTOD_PRIVATE} sched)
add_dependencies(ltod-daemon ltod-worker)

ltod_library(gateway gateway USES settings tls)
ltod_program(ltod-gateway gateway ${LTOD_PRIVATE} gateway)

# gRPC takes long to load, so it is in a program that only farm users start.
find_program(PROTOC_C protoc-c REQUIRED)
add_custom_command(OUTPUT reapi.pb-c.c reapi.pb-c.h
                   COMMAND ${PROTOC_C} --c_out=. reapi.proto
                           --proto_path=${CMAKE_CURRENT_SOURCE_DIR}/farm/reapi
                   DEPENDS farm/reapi/reapi.proto)
ltod_library(reapi farm/reapi USES settings PkgConfig::GRPC)
target_sources(reapi PRIVATE reapi.pb-c.c)
target_include_directories(reapi SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
ltod_library(farm_helper farm/helper USES action farm reapi)
ltod_program(ltod-farm farm/helper ${LTOD_PRIVATE} farm_helper)
