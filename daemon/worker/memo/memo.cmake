# The function codec copies raw fields and reads analysis results that LLVM
# keeps private.
file(GLOB codec_sources CONFIGURE_DEPENDS bridge/function_*.cpp)
set_source_files_properties(${codec_sources} PROPERTIES
                            COMPILE_OPTIONS -fno-access-control)
