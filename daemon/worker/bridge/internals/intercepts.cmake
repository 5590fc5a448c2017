# Routes the calls that intercepts.def lists to `target`, in every program that
# links it. Fails if LLVM no longer makes one of them, because a call that goes
# unseen can leave an input out of a key.
function(ltod_intercept target)
  set(list ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/intercepts.def)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${list})
  file(STRINGS ${list} entries REGEX "^INTERCEPTED")
  set(header "")
  foreach(entry ${entries})
    if(NOT entry MATCHES "^INTERCEPTED\\(([^ ]+), ([^ ]+), ([^ ]+)\\)$")
      message(FATAL_ERROR "${list}: cannot read ${entry}")
    endif()
    set(name ${CMAKE_MATCH_1})
    set(library LLVM${CMAKE_MATCH_2})
    set(symbol ${CMAKE_MATCH_3})

    get_target_property(archive ${library} LOCATION)
    if(NOT DEFINED calls_of_${library})
      set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${archive})
      execute_process(COMMAND ${CMAKE_NM} --undefined-only --format=just-symbols
                              --quiet ${archive}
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
  file(CONFIGURE OUTPUT intercepted_symbols.h CONTENT "${header}")
endfunction()
