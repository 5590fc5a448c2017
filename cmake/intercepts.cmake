# ltod_intercept(LIBRARY LIST): routes the calls in the list to the library, in every
# program that links it. Each entry is one line:
#
#   INTERCEPTED(name, archive, symbol)
#
# `name` is what INTERCEPT in common/base/intercept.h takes. The build fails unless
# lib<archive>.a calls `symbol` from one object into another, because a call that
# goes unseen can leave an input out of a key.
function(ltod_intercept target list)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${list})
  file(STRINGS ${list} entries REGEX "^INTERCEPTED")
  set(header "")
  foreach(entry ${entries})
    if(NOT entry MATCHES "^INTERCEPTED\\(([^ ]+), ([^ ]+), ([^ ]+)\\)$")
      message(FATAL_ERROR "${list}: cannot read ${entry}")
    endif()
    set(name ${CMAKE_MATCH_1})
    set(library ${CMAKE_MATCH_2})
    set(symbol ${CMAKE_MATCH_3})

    set(archive ${LLVM_LIBRARY_DIR}/lib${library}.a)
    if(NOT DEFINED calls_of_${library})
      set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${archive})
      execute_process(COMMAND ${LLVM_TOOLS_BINARY_DIR}/llvm-nm --undefined-only
                              --format=just-symbols --quiet ${archive}
                      OUTPUT_VARIABLE calls_of_${library}
                      COMMAND_ERROR_IS_FATAL ANY)
    endif()
    string(FIND "\n${calls_of_${library}}" "\n${symbol}\n" found)
    if(found EQUAL -1)
      message(SEND_ERROR "${list}: ${name} is not bound: ${archive} does not "
                         "call ${symbol}. See docs/llvm-upgrade.md.")
    endif()

    string(APPEND header "#define INTERCEPTED_${name} \"${symbol}\"\n")
    target_link_options(${target} INTERFACE LINKER:--wrap=${symbol})
  endforeach()
  set(generated ${CMAKE_CURRENT_BINARY_DIR}/${target}_intercepts)
  file(CONFIGURE OUTPUT ${generated}/intercepted_symbols.h CONTENT "${header}")
  target_include_directories(${target} PUBLIC ${generated})
endfunction()
