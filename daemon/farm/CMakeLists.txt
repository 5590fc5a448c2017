# What the daemon and ltod-farm say to each other.
add_library(farm_messages STATIC messages.c)
target_link_libraries(farm_messages PUBLIC job)

add_library(farm STATIC farm_client.c)
target_link_libraries(farm PUBLIC farm_messages loop store)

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
ltod_sources(sources helper)
add_executable(ltod-farm ${sources})
target_link_libraries(ltod-farm action farm_messages reapi)
set_target_properties(ltod-farm PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${LTOD_PRIVATE})
