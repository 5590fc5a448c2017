#include "daemon/worker/runtime/llvm_options.h"

// Only the thin link or a module pass reads these.
static const char *const above_functions[] = {
    "hot-cold-split",      "hotcoldsplit-*",     "import-*-factor",
    "import-*-multiplier", "import-instr-limit", NULL,
};

// Options that tune a pass, a cost or the object's form. None adds a function
// pass or makes one print. And each leaves a function's machine passes to
// themselves: it adds no module pass among them, reads no name, line or file,
// and makes the AsmPrinter read nothing that stored code leaves out, such as
// branch probabilities.
static const char *const harmless[] = {
    "addrsig",
    "align-all-*",
    "align-loops",
    "code-model",
    "crash-diagnostics-dir",
    "crel",
    "data-sections",
    "debugger-tune",
    "disable-auto-upgrade-debug-info",
    "emulated-tls",
    "enable-ext-tsp-block-placement",
    "enable-tlsdesc",
    "function-sections",
    "generate-arange-section",
    "inline*-threshold",
    "instcombine-lower-dbg-declare",
    "large-data-threshold",
    "mcpu",
    "relocation-model",
    "salvage-*",
    "sample-profile-*",
    "split-threshold-for-reg-with-hint",
    "stack-size-section",
    "unique-section-names",
    "unroll-threshold*",
    "x86-branches-within-32B-boundaries",
    NULL,
};

// Of these we know only that they leave function passes alone.
static const char *const harmless_to_ir[] = {
    "call-graph-section",
    "enable-fs-discriminator",
    "enable-machine-outliner",
    "enable-split-machine-functions",
    "global-isel*",
    "implicit-mapsyms",
    "mattr",
    "mfs-*",
    "no-integrated-as",
    "partition-static-data-sections",
    "split-machine-functions",
    "strict-dwarf",
    "x86-align-*",
    "x86-pad-*",
    NULL,
};

// The vectorizer then adds to the module's list of used functions.
static const char *const harmless_to_code[] = {"vector-library", NULL};

const char *llvm_option_like(const struct options *options,
                             const char *pattern) {
  FOR_EACH (option, options->llvm_args)
    if (llvm_option_matches(*option, (const char *[]){pattern, NULL}))
      return *option;
  return NULL;
}

bool llvm_option_reaches_functions(const char *option) {
  return !llvm_option_matches(option, above_functions);
}

static const char *first_unknown(const struct options *options,
                                 const char *const *also_harmless) {
  FOR_EACH (option, options->llvm_args)
    if (llvm_option_reaches_functions(*option) &&
        !llvm_option_matches(*option, harmless) &&
        !llvm_option_matches(*option, also_harmless))
      return *option;
  return NULL;
}

const char *llvm_option_against_ir(const struct options *options) {
  return first_unknown(options, harmless_to_ir);
}

const char *llvm_option_against_code(const struct options *options) {
  return first_unknown(options, harmless_to_code);
}
