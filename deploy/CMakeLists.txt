# The installed tree and its packages. The programs find each other relative to
# their own place, so the layout is fixed and the tree can be moved.
include(CMakePackageConfigHelpers)

# Copied as they are built: stripping would break a worker that BOLT has tuned.
install(DIRECTORY ${LTOD_BIN}/ DESTINATION bin USE_SOURCE_PERMISSIONS)
install(DIRECTORY ${LTOD_PRIVATE} DESTINATION lib USE_SOURCE_PERMISSIONS)

# The client library.
set(cmake_files lib/cmake/ltod)
set_target_properties(libltod PROPERTIES EXPORT_NAME ltod)
install(TARGETS libltod EXPORT ltod-config
        LIBRARY DESTINATION lib INCLUDES DESTINATION include)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/ DESTINATION include)
install(EXPORT ltod-config NAMESPACE ltod:: DESTINATION ${cmake_files})
write_basic_package_version_file(ltod-config-version.cmake
                                 COMPATIBILITY SameMinorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/ltod-config-version.cmake
        DESTINATION ${cmake_files})
configure_file(ltod.pc.in ltod.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/ltod.pc DESTINATION lib/pkgconfig)

# The manual, completion and services.
install(DIRECTORY man/ DESTINATION share/man/man1)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs/ DESTINATION share/doc/ltod)
install(DIRECTORY farm/ DESTINATION share/doc/ltod/examples)
install(FILES completion/ltod.bash RENAME ltod
        DESTINATION share/bash-completion/completions)
install(FILES completion/ltod.zsh RENAME _ltod
        DESTINATION share/zsh/vendor-completions)
install(FILES systemd/ltod.service systemd/ltod.socket
        DESTINATION lib/systemd/user)
install(FILES systemd/ltod-server.service DESTINATION lib/systemd/system)

# The licence notices of all that the programs link statically.
foreach(package llvm-22-dev liblld-22-dev libjemalloc-dev libstdc++6)
  file(REAL_PATH /usr/share/doc/${package}/copyright notice)
  install(FILES ${notice} RENAME ${package} DESTINATION share/doc/ltod/licences)
endforeach()
install(FILES /usr/share/common-licenses/Apache-2.0 /usr/share/common-licenses/GPL-3
        DESTINATION share/doc/ltod/licences)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "The ltod developers")
set(CPACK_PACKAGE_DESCRIPTION
    "Links with clang -flto=thin -fuse-ld=ltod, and reuses the work of earlier
links down to single functions.")
set(CPACK_PACKAGE_FILE_NAME ltod-${PROJECT_VERSION}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE zstd)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "clang-22, lld-22")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "mold")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON) # This also runs ldconfig.
include(CPack)
