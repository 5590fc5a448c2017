pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET GLOBAL jansson)

# The report's page is compiled in, as a list of bytes.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS report/page.html)
file(READ report/page.html page HEX)
string(REGEX REPLACE "(..)" "0x\\1," page "${page}")
file(CONFIGURE OUTPUT page.inc CONTENT "${page}\n")

ltod_sources(sources . report)
list(FILTER sources EXCLUDE REGEX "/main\\.c$")
add_library(cli STATIC ${sources})
target_include_directories(cli PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(cli PUBLIC backend daemon doctor PkgConfig::JANSSON)

add_executable(ltod-command main.c)
target_link_libraries(ltod-command PRIVATE cli)
set_target_properties(ltod-command PROPERTIES OUTPUT_NAME ltod
                      RUNTIME_OUTPUT_DIRECTORY ${LTOD_BIN})
