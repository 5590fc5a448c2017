# The function codec copies raw fields and reads analysis results that LLVM
# keeps private.
file(GLOB codec_sources CONFIGURE_DEPENDS bridge/function_*.cpp)
set_source_files_properties(${codec_sources} PROPERTIES
                            COMPILE_OPTIONS -fno-access-control)

# The calls that bridge/function_memo.cpp intercepts.
set(memo_link_options
    _ZN4llvm11PassManagerINS_8FunctionENS_15AnalysisManagerIS1_JEEEJEE3runERS1_RS3_
    _ZN4llvm26CGSCCToFunctionPassAdaptor3runERNS_13LazyCallGraph3SCCERNS_15AnalysisManagerIS2_JRS1_EEES5_RNS_17CGSCCUpdateResultE
    _ZN4llvm27ModuleToFunctionPassAdaptor3runERNS_6ModuleERNS_15AnalysisManagerIS1_JEEE
    _ZN4llvm33ModuleToPostOrderCGSCCPassAdaptor3runERNS_6ModuleERNS_15AnalysisManagerIS1_JEEE
    _ZNK4llvm6Module13getNamedValueENS_9StringRefE
    _ZNK4llvm6Module11getFunctionENS_9StringRefE
    _ZN4llvm6Module19getOrInsertFunctionENS_9StringRefEPNS_12FunctionTypeE
    _ZN4llvm6Module19getOrInsertFunctionENS_9StringRefEPNS_12FunctionTypeENS_13AttributeListE
    _ZN4llvm11LLVMContext8diagnoseERKNS_14DiagnosticInfoE)
list(TRANSFORM memo_link_options PREPEND LINKER:--wrap=)
