# What the daemon, ltod-farm and a worker on a farm say to each other.
add_library(parcel STATIC messages.c parcel.c)
target_link_libraries(parcel PUBLIC job store)

# The daemon's side is part of the daemon.
ltod_sources(sources offload)
target_sources(daemon PRIVATE ${sources})
target_link_libraries(daemon PUBLIC parcel)
target_link_libraries(ltod-worker PRIVATE parcel)

pkg_check_modules(GRPC REQUIRED IMPORTED_TARGET GLOBAL grpc libprotobuf-c)
find_program(PROTOC_C protoc-c REQUIRED)
add_custom_command(OUTPUT reapi.pb-c.c reapi.pb-c.h
                   COMMAND ${PROTOC_C} --c_out=. reapi.proto
                           --proto_path=${CMAKE_CURRENT_SOURCE_DIR}/reapi
                   DEPENDS reapi/reapi.proto)
ltod_sources(sources reapi)
add_library(reapi STATIC ${sources} reapi.pb-c.c)
target_include_directories(reapi SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(reapi PUBLIC proto PkgConfig::GRPC)

# gRPC takes long to load, so it is in a program that only farm users start.
add_executable(ltod-farm main.c errand.c inputs.c trails.c)
target_link_libraries(ltod-farm parcel reapi)
set_target_properties(ltod-farm PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${LTOD_PRIVATE})
