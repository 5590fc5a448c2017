#include "client/ld/option_table.h"

#define FLAG(name, role) {name, FORM_FLAG, ROLE_##role}
#define VALUE(name, role) {name, FORM_VALUE, ROLE_##role}
#define OPTIONAL(name, role) {name, FORM_OPTIONAL, ROLE_##role}
#define LLD(name, form, lto) {name, FORM_##form, ROLE_LLD_LTO, lto}

// Options of one letter may also have their value right after the letter.
static const struct linker_option options[] = {
    VALUE("l", LIBRARY),
    VALUE("L", LIBRARY_PATH),
    VALUE("library", LIBRARY),
    VALUE("library-path", LIBRARY_PATH),
    VALUE("plugin", PLUGIN),
    VALUE("plugin-opt", PLUGIN_OPTION),
    VALUE("sysroot", SYSROOT),
    FLAG("static", STATIC),
    FLAG("Bstatic", STATIC),
    FLAG("dn", STATIC),
    FLAG("non_shared", STATIC),
    FLAG("Bdynamic", DYNAMIC),
    FLAG("dy", DYNAMIC),
    FLAG("call_shared", DYNAMIC),
    FLAG("push-state", PUSH_STATE),
    FLAG("pop-state", POP_STATE),
    FLAG("(", GROUP),
    FLAG(")", GROUP),
    FLAG("start-group", GROUP),
    FLAG("end-group", GROUP),
    FLAG("start-lib", START_LIB),
    FLAG("end-lib", END_LIB),
    FLAG("whole-archive", WHOLE_ARCHIVE),
    VALUE("b", FORMAT),
    VALUE("format", FORMAT),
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
    FLAG("i", RELOCATABLE),
    FLAG("relocatable", RELOCATABLE),
    FLAG("E", EXPORT_DYNAMIC),
    FLAG("export-dynamic", EXPORT_DYNAMIC),
    FLAG("no-export-dynamic", NO_EXPORT_DYNAMIC),
    FLAG("fatal-warnings", FATAL_WARNINGS),
    FLAG("no-fatal-warnings", NO_FATAL_WARNINGS),
    FLAG("allow-multiple-definition", ALLOW_DUPLICATES),
    VALUE("exclude-libs", EXCLUDE_LIBS),
    VALUE("export-dynamic-symbol", EXPORT_SYMBOL),
    VALUE("dependency-file", LISTS_INPUTS),
    FLAG("repro", LISTS_INPUTS),
    VALUE("z", KEYWORD),
    VALUE("wrap", WRAP),
    VALUE("u", KEEP),
    VALUE("undefined", KEEP),
    VALUE("require-defined", KEEP),
    VALUE("e", ENTRY),
    VALUE("entry", ENTRY),
    VALUE("init", KEEP),
    VALUE("fini", KEEP),
    VALUE("defsym", DEFSYM),
    FLAG("v", VERSION),
    FLAG("V", VERSION),
    FLAG("version", VERSION),

    FLAG("as-needed", COMMON),
    FLAG("no-as-needed", COMMON),
    FLAG("no-whole-archive", COMMON),
    FLAG("eh-frame-hdr", COMMON),
    FLAG("EL", COMMON),
    FLAG("gc-sections", COMMON),
    FLAG("no-gc-sections", COMMON),
    FLAG("no-undefined", COMMON),
    FLAG("allow-shlib-undefined", COMMON),
    FLAG("enable-new-dtags", COMMON),
    FLAG("disable-new-dtags", COMMON),
    FLAG("Bsymbolic", COMMON),
    FLAG("Bsymbolic-functions", COMMON),
    FLAG("s", COMMON),
    FLAG("S", COMMON),
    FLAG("x", COMMON),
    FLAG("X", COMMON),
    FLAG("strip-all", COMMON),
    FLAG("strip-debug", COMMON),
    FLAG("discard-all", COMMON),
    FLAG("discard-locals", COMMON),
    FLAG("emit-relocs", COMMON),
    FLAG("help", COMMON),
    OPTIONAL("build-id", COMMON),
    VALUE("O", COMMON),
    VALUE("h", COMMON),
    VALUE("soname", COMMON),
    VALUE("hash-style", COMMON),
    VALUE("dynamic-linker", COMMON),
    VALUE("rpath", COMMON),
    VALUE("rpath-link", COMMON),
    VALUE("version-script", COMMON),
    VALUE("dynamic-list", COMMON),

    VALUE("Map", COMMON),

    // These are listed so that their values are not taken for inputs, nor
    // their first letters for options.
    VALUE("F", UNCOMMON),
    VALUE("f", UNCOMMON),
    VALUE("R", UNCOMMON),
    VALUE("y", UNCOMMON),
    VALUE("Tbss", UNCOMMON),
    VALUE("Tdata", UNCOMMON),
    VALUE("Ttext", UNCOMMON),
    VALUE("Ttext-segment", UNCOMMON),
    VALUE("Trodata-segment", UNCOMMON),
    VALUE("auxiliary", UNCOMMON),
    VALUE("call-graph-ordering-file", UNCOMMON),

    VALUE("export-dynamic-symbol-list", UNCOMMON),
    VALUE("filter", UNCOMMON),
    VALUE("just-symbols", UNCOMMON),
    VALUE("out-implib", UNCOMMON),
    VALUE("retain-symbols-file", UNCOMMON),
    VALUE("section-ordering-file", UNCOMMON),
    VALUE("symbol-ordering-file", UNCOMMON),
    VALUE("trace-symbol", UNCOMMON),
    VALUE("undefined-glob", UNCOMMON),
    VALUE("unresolved-symbols", UNCOMMON),

    FLAG("error-unresolved-symbols", UNCOMMON),

    VALUE("sort-section", NOT_MOLD),

    FLAG("no-allow-shlib-undefined", NOT_MOLD),
    FLAG("copy-dt-needed-entries", NOT_MOLD),
    FLAG("dynamic-list-data", NOT_MOLD),
    OPTIONAL("color-diagnostics", MOLD_HINT),
    FLAG("no-color-diagnostics", MOLD_HINT),
    OPTIONAL("threads", MOLD_HINT),
    FLAG("no-threads", MOLD_HINT),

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
    LLD("no-lto-validate-all-vtables-have-type-infos", FLAG, ""),
    LLD("dependent-libraries", FLAG, ""),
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
  for (size_t i = 0; i < G_N_ELEMENTS(options); i++)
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

bool option_table_has_keyword(const char *keyword) {
  static const char *const keywords[] = {
      "combreloc", "defs",     "execstack",   "initfirst", "lazy",   "muldefs",
      "nodelete",  "nodlopen", "noexecstack", "norelro",   "notext", "now",
      "origin",    "relro",    "text",        NULL};
  return g_strv_contains(keywords, keyword) ||
         g_str_has_prefix(keyword, "max-page-size=");
}
