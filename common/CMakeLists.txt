pkg_check_modules(BASE REQUIRED IMPORTED_TARGET GLOBAL glib-2.0 nettle libxxhash)
pkg_check_modules(INIH REQUIRED IMPORTED_TARGET GLOBAL inih)
pkg_check_modules(LZ4 REQUIRED IMPORTED_TARGET GLOBAL liblz4)
pkg_check_modules(OPENSSL REQUIRED IMPORTED_TARGET GLOBAL openssl>=3)
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET GLOBAL libzstd)
# Only its library is used: Debian 13 gives a wrong include directory.
pkg_search_module(MSGPACK REQUIRED msgpack-c msgpack)

# supc++ has the demangler.
ltod_library(base base USES PkgConfig::BASE ${MSGPACK_LIBRARIES} supc++)
ltod_library(formats formats USES base)
ltod_library(settings settings USES base PkgConfig::INIH)
ltod_library(wire wire USES base PkgConfig::LZ4)
ltod_library(records records USES formats settings wire)
ltod_library(store store USES settings wire PkgConfig::ZSTD)
# Only the two ends of a shared server's connection load OpenSSL.
ltod_library(tls tls USES wire PkgConfig::OPENSSL)
