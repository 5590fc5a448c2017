cmake_minimum_required(VERSION 3.25)
project(ltod VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "A caching ThinLTO and LTO link-time optimizer daemon")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The build type" FORCE)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_C_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# The build tree has the layout of an installation, so its programs find each
# other in the same way.
set(LTOD_BIN ${PROJECT_BINARY_DIR}/bin)
set(LTOD_PRIVATE ${PROJECT_BINARY_DIR}/lib/ltod)

set(LTOD_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined")
if(LTOD_SANITIZE)
  add_compile_options(-fsanitize=${LTOD_SANITIZE} -fno-sanitize-recover=all -O1 -g1)
  add_link_options(-fsanitize=${LTOD_SANITIZE})
  add_library(sanitizer_options OBJECT tests/sanitizer_options.c)
  target_compile_options(sanitizer_options PRIVATE -fno-sanitize=all)
  link_libraries($<BUILD_INTERFACE:sanitizer_options>)
endif()

find_package(PkgConfig REQUIRED)
find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)

include_directories(${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
add_compile_definitions(_GNU_SOURCE LTOD_VERSION="${PROJECT_VERSION}"
                        LTOD_PREFIX="${CMAKE_INSTALL_PREFIX}"
                        LTOD_LLVM_VERSION="${LLVM_PACKAGE_VERSION}")
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers
                    -ffunction-sections -fdata-sections)
add_link_options(LINKER:--gc-sections LINKER:--as-needed)

include(cmake/intercepts.cmake)
include(cmake/targets.cmake)

file(GLOB_RECURSE layered CONFIGURE_DEPENDS client/* common/* daemon/*)
add_custom_command(OUTPUT layers.checked DEPENDS layers.txt ${layered}
                   COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -P
                           ${PROJECT_SOURCE_DIR}/cmake/check_layers.cmake
                   COMMAND ${CMAKE_COMMAND} -E touch layers.checked)
add_custom_target(layers ALL DEPENDS layers.checked)

add_subdirectory(common)
add_subdirectory(daemon)
add_subdirectory(client)
add_subdirectory(deploy)

include(CTest)
if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
