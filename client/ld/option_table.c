#include "client/ld/option_table.h"

#define FLAG(name, role) {name, FORM_FLAG, ROLE_##role}
#define VALUE(name, role) {name, FORM_VALUE, ROLE_##role}
#define OPTIONAL(name, role) {name, FORM_OPTIONAL, ROLE_##role}
#define MOLD(name, form, role) {name, FORM_##form, ROLE_##role, TAKEN_BY_MOLD}
#define SOME(name, form, role) {name, FORM_##form, ROLE_##role, TAKEN_BY_SOME}
#define ALIAS(name, form, role, spelling)                                      \
  {name, FORM_##form, ROLE_##role, TAKEN_BY_ALL, spelling}
#define LLD(name, form, spelling) ALIAS(name, form, LLD_LTO, spelling)

// Options of one letter may also have their value right after the letter.
static const struct linker_option options[] = {
    VALUE("l", LIBRARY),
    VALUE("L", LIBRARY_PATH),
    ALIAS("library", VALUE, LIBRARY, "-l"),
    VALUE("library-path", LIBRARY_PATH),
    VALUE("plugin", PLUGIN),
    VALUE("plugin-opt", PLUGIN_OPTION),
    VALUE("sysroot", SYSROOT),
    FLAG("static", STATIC),
    FLAG("Bstatic", STATIC),
    FLAG("dn", STATIC),
    ALIAS("non_shared", FLAG, STATIC, "-Bstatic"),
    FLAG("Bdynamic", DYNAMIC),
    FLAG("dy", DYNAMIC),
    ALIAS("call_shared", FLAG, DYNAMIC, "-Bdynamic"),
    FLAG("push-state", PUSH_STATE),
    FLAG("pop-state", POP_STATE),
    FLAG("(", GROUP),
    FLAG(")", GROUP),
    FLAG("start-group", GROUP),
    FLAG("end-group", GROUP),
    FLAG("start-lib", START_LIB),
    FLAG("end-lib", END_LIB),
    FLAG("whole-archive", WHOLE_ARCHIVE),
    FLAG("no-whole-archive", NO_WHOLE_ARCHIVE),
    SOME("b", VALUE, FORMAT),
    SOME("format", VALUE, FORMAT),
    VALUE("T", SCRIPT),
    VALUE("script", SCRIPT),
    VALUE("dT", SCRIPT),
    VALUE("default-script", SCRIPT),
    VALUE("m", EMULATION),
    VALUE("o", OUTPUT),
    VALUE("output", OUTPUT),
    FLAG("shared", SHARED),
    FLAG("Bshareable", SHARED),
    FLAG("pie", PIE),
    FLAG("pic-executable", PIE),
    FLAG("no-pie", NO_PIE),
    FLAG("r", RELOCATABLE),
    ALIAS("i", FLAG, RELOCATABLE, "-r"),
    ALIAS("relocatable", FLAG, RELOCATABLE, "-r"),
    FLAG("E", EXPORT_DYNAMIC),
    FLAG("export-dynamic", EXPORT_DYNAMIC),
    FLAG("no-export-dynamic", NO_EXPORT_DYNAMIC),
    FLAG("fatal-warnings", FATAL_WARNINGS),
    FLAG("no-fatal-warnings", NO_FATAL_WARNINGS),
    FLAG("allow-multiple-definition", ALLOW_DUPLICATES),
    VALUE("exclude-libs", EXCLUDE_LIBS),
    VALUE("export-dynamic-symbol", EXPORT_SYMBOL),
    MOLD("export-dynamic-symbol-list", VALUE, DYNAMIC_LIST),
    VALUE("dynamic-list", DYNAMIC_LIST),
    VALUE("version-script", VERSION_SCRIPT),
    FLAG("no-undefined-version", NO_UNDEFINED_VERSION),
    VALUE("dependency-file", DEPENDENCY_FILE),
    MOLD("repro", FLAG, PACKS_INPUTS),
    VALUE("Map", NAMES_INPUTS),
    FLAG("M", NAMES_INPUTS),
    FLAG("print-map", NAMES_INPUTS),
    FLAG("trace", NAMES_INPUTS),
    ALIAS("t", FLAG, NAMES_INPUTS, "--trace"),
    VALUE("y", NAMES_INPUTS),
    VALUE("trace-symbol", NAMES_INPUTS),
    FLAG("print-gc-sections", NAMES_INPUTS),
    MOLD("print-icf-sections", FLAG, NAMES_INPUTS),
    SOME("cref", FLAG, NAMES_INPUTS),
    OPTIONAL("build-id", BUILD_ID),
    VALUE("z", KEYWORD),
    VALUE("wrap", WRAP),
    VALUE("u", KEEP),
    VALUE("undefined", KEEP),
    MOLD("require-defined", VALUE, KEEP),
    VALUE("e", ENTRY),
    VALUE("entry", ENTRY),
    VALUE("init", KEEP),
    VALUE("fini", KEEP),
    VALUE("defsym", DEFSYM),
    FLAG("v", VERSION),
    FLAG("V", VERSION),
    FLAG("version", VERSION),

    FLAG("as-needed", OTHER),
    FLAG("no-as-needed", OTHER),
    FLAG("eh-frame-hdr", OTHER),
    FLAG("EL", OTHER),
    FLAG("gc-sections", OTHER),
    FLAG("no-gc-sections", OTHER),
    FLAG("no-undefined", OTHER),
    FLAG("allow-shlib-undefined", OTHER),
    FLAG("enable-new-dtags", OTHER),
    FLAG("disable-new-dtags", OTHER),
    FLAG("Bsymbolic", OTHER),
    FLAG("Bsymbolic-functions", OTHER),
    FLAG("s", OTHER),
    FLAG("S", OTHER),
    FLAG("x", OTHER),
    FLAG("X", OTHER),
    FLAG("strip-all", OTHER),
    FLAG("strip-debug", OTHER),
    FLAG("discard-all", OTHER),
    FLAG("discard-locals", OTHER),
    FLAG("emit-relocs", OTHER),
    FLAG("help", OTHER),
    FLAG("undefined-version", OTHER),
    FLAG("warn-common", OTHER),
    FLAG("sort-common", OTHER),
    FLAG("relax", OTHER),
    FLAG("no-relax", OTHER),
    FLAG("nostdlib", OTHER),
    FLAG("no-copy-dt-needed-entries", OTHER),
    VALUE("compress-debug-sections", OTHER),
    VALUE("O", OTHER),
    VALUE("h", OTHER),
    VALUE("soname", OTHER),
    VALUE("hash-style", OTHER),
    VALUE("dynamic-linker", OTHER),
    VALUE("rpath", OTHER),
    VALUE("rpath-link", OTHER),
    MOLD("icf", VALUE, OTHER),
    MOLD("gdb-index", FLAG, OTHER),
    MOLD("no-dynamic-linker", FLAG, OTHER),
    MOLD("no-rosegment", FLAG, OTHER),

    // These are listed so that their values are not taken for inputs, nor
    // their first letters for options.
    SOME("F", VALUE, OTHER),
    SOME("f", VALUE, OTHER),
    SOME("R", VALUE, OTHER),
    SOME("Tbss", VALUE, OTHER),
    SOME("Tdata", VALUE, OTHER),
    SOME("Ttext", VALUE, OTHER),
    SOME("Ttext-segment", VALUE, OTHER),
    SOME("Trodata-segment", VALUE, OTHER),
    SOME("auxiliary", VALUE, OTHER),
    SOME("call-graph-ordering-file", VALUE, OTHER),
    SOME("filter", VALUE, OTHER),
    SOME("just-symbols", VALUE, OTHER),
    SOME("out-implib", VALUE, OTHER),
    SOME("retain-symbols-file", VALUE, OTHER),
    SOME("section-ordering-file", VALUE, OTHER),
    SOME("symbol-ordering-file", VALUE, OTHER),
    SOME("undefined-glob", VALUE, OTHER),
    SOME("unresolved-symbols", VALUE, OTHER),
    SOME("error-unresolved-symbols", FLAG, OTHER),

    SOME("sort-section", VALUE, NOT_MOLD),
    SOME("no-allow-shlib-undefined", FLAG, NOT_MOLD),
    SOME("copy-dt-needed-entries", FLAG, NOT_MOLD),
    SOME("dynamic-list-data", FLAG, NOT_MOLD),
    OPTIONAL("color-diagnostics", MOLD_HINT),
    FLAG("no-color-diagnostics", MOLD_HINT),
    ALIAS("threads", NUMBER, MOLD_HINT, "--threads="),
    FLAG("no-threads", MOLD_HINT),

    FLAG("call-graph-profile-sort=none", SATISFIED),
    FLAG("no-call-graph-profile-sort", SATISFIED),
    FLAG("error-limit=0", SATISFIED),
    FLAG("no-warn-backrefs", SATISFIED),
    FLAG("no-warn-symbol-ordering", SATISFIED),
    FLAG("rsp-quoting=posix", SATISFIED),
    FLAG("no-lto-validate-all-vtables-have-type-infos", SATISFIED),

    LLD("disable-verify", FLAG, "disable-verify"),
    LLD("lto-O", JOINED, "O"),
    LLD("lto-CGO", JOINED, "CGO"),
    LLD("lto-aa-pipeline", VALUE, "aa-pipeline="),
    LLD("lto-basic-block-address-map", FLAG, "basic-block-address-map"),
    LLD("no-lto-basic-block-address-map", FLAG, "no-basic-block-address-map"),
    LLD("lto-basic-block-sections", VALUE, "basic-block-sections="),
    LLD("lto-cs-profile-file", VALUE, "cs-profile-path="),
    LLD("lto-cs-profile-generate", FLAG, "cs-profile-generate"),
    LLD("lto-debug-pass-manager", FLAG, "debug-pass-manager"),
    LLD("lto-emit-asm", FLAG, "emit-asm"),
    LLD("lto-emit-llvm", FLAG, "emit-optimized-llvm"),
    LLD("lto-newpm-passes", VALUE, "newpm-passes="),
    LLD("lto-obj-path", VALUE, "obj-path="),
    LLD("lto-partitions", VALUE, "lto-partitions="),
    LLD("lto-pgo-warn-mismatch", FLAG, "pgo-warn-mismatch"),
    LLD("no-lto-pgo-warn-mismatch", FLAG, "no-pgo-warn-mismatch"),
    LLD("lto-sample-profile", VALUE, "sample-profile="),
    LLD("lto-unique-basic-block-section-names", FLAG,
        "unique-basic-block-section-names"),
    LLD("no-lto-unique-basic-block-section-names", FLAG,
        "no-unique-basic-block-section-names"),
    LLD("lto-whole-program-visibility", FLAG, "whole-program-visibility"),
    LLD("no-lto-whole-program-visibility", FLAG, "no-whole-program-visibility"),
    LLD("mllvm", VALUE, ""),
    LLD("opt-remarks-filename", VALUE, "opt-remarks-filename="),
    LLD("opt-remarks-format", VALUE, "opt-remarks-format="),
    LLD("opt-remarks-hotness-threshold", VALUE,
        "opt-remarks-hotness-threshold="),
    LLD("opt-remarks-passes", VALUE, "opt-remarks-passes="),
    LLD("opt-remarks-with-hotness", FLAG, "opt-remarks-with-hotness"),
    LLD("save-temps", FLAG, "save-temps"),
    LLD("thinlto-cache-dir", VALUE, "cache-dir="),
    LLD("thinlto-cache-policy", VALUE, "cache-policy="),
    LLD("thinlto-emit-imports-files", FLAG, "thinlto-emit-imports-files"),
    LLD("thinlto-emit-index-files", FLAG, "thinlto-emit-index-files"),
    LLD("thinlto-index-only", FLAG, "thinlto-index-only"),
    LLD("thinlto-index-only=", JOINED, "thinlto-index-only="),
    LLD("thinlto-jobs", VALUE, "jobs="),
    LLD("thinlto-object-suffix-replace", VALUE,
        "thinlto-object-suffix-replace="),
    LLD("thinlto-prefix-replace", VALUE, "thinlto-prefix-replace="),
    LLD("time-trace-granularity", VALUE, "time-trace-granularity="),
    VALUE("lto", LLD_LTO_MODE),
    OPTIONAL("time-trace", LLD_TIME_TRACE),
    {"save-temps=", FORM_JOINED, ROLE_LLD_ONLY},
    VALUE("load-pass-plugin", LLD_ONLY),
    VALUE("lto-known-safe-vtables", LLD_ONLY),
    FLAG("lto-validate-all-vtables-have-type-infos", LLD_ONLY),
    VALUE("thinlto-single-module", LLD_ONLY),
    VALUE("thinlto-distributor", LLD_ONLY),
    VALUE("thinlto-distributor-arg", LLD_ONLY),
    VALUE("thinlto-remote-compiler", LLD_ONLY),
    VALUE("thinlto-remote-compiler-arg", LLD_ONLY),
    VALUE("thinlto-remote-compiler-prepend-arg", LLD_ONLY),
    FLAG("fat-lto-objects", FAT_OBJECTS),
    FLAG("no-fat-lto-objects", NO_FAT_OBJECTS),
    FLAG("dependent-libraries", DEPENDENT_LIBRARIES),
    FLAG("no-dependent-libraries", NO_DEPENDENT_LIBRARIES),

    VALUE("ltod-without-mold", RESTART_WITHOUT_MOLD),
    VALUE("ltod-without-bfd", RESTART_WITHOUT_BFD),
    VALUE("ltod-library", RESTART_WITH_LIBRARY),
    FLAG("ltod-use-toolchain", RESTART_WITH_TOOLCHAIN),
};

static bool matches(const struct linker_option *option, const char *name,
                    const char **value) {
  if (*name != *option->name || !g_str_has_prefix(name, option->name))
    return false;
  const char *rest = name + strlen(option->name);
  if (option->form == FORM_JOINED)
    *value = rest;
  else if (*rest == '=' && option->form != FORM_FLAG && option->name[1])
    *value = rest + 1;
  return *value || !*rest;
}

const struct linker_option *option_table_find(const char *argument,
                                              const char **value) {
  bool two_dashes = argument[1] == '-';
  const char *name = argument + 1 + two_dashes;
  *value = NULL;
  // With one dash, "-lto" is a library.
  bool may_be_long = two_dashes || !g_str_has_prefix(name, "lto");
  for (size_t i = 0; i < G_N_ELEMENTS(options) && may_be_long; i++)
    if (matches(&options[i], name, value))
      return &options[i];
  for (size_t i = 0; i < G_N_ELEMENTS(options) && !two_dashes; i++)
    if (options[i].form == FORM_VALUE && *name == *options[i].name &&
        !options[i].name[1]) {
      *value = name + 1;
      return &options[i];
    }
  return NULL;
}

enum option_support option_table_keyword_support(const char *keyword) {
  static const char *const keywords[] = {
      "combreloc", "defs",     "execstack",   "initfirst", "lazy",   "muldefs",
      "nodelete",  "nodlopen", "noexecstack", "norelro",   "notext", "now",
      "origin",    "relro",    "text",        NULL};
  if (g_strv_contains(keywords, keyword) ||
      g_str_has_prefix(keyword, "max-page-size="))
    return TAKEN_BY_ALL;
  return g_str_has_suffix(keyword, "separate-code") ? TAKEN_BY_MOLD
                                                    : TAKEN_BY_SOME;
}
