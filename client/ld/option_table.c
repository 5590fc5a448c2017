#include "client/ld/option_table.h"

#define FLAG(name, role) {name, FORM_FLAG, ROLE_##role}
#define VALUE(name, role) {name, FORM_VALUE, ROLE_##role}
#define OPTIONAL(name, role) {name, FORM_OPTIONAL, ROLE_##role}
#define LLD(name, form, spelling) {name, FORM_##form, ROLE_LLD_LTO, spelling}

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
    FLAG("whole-archive", WHOLE_ARCHIVE),
    FLAG("no-whole-archive", NO_WHOLE_ARCHIVE),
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
    VALUE("export-dynamic-symbol", LISTS_SYMBOLS),
    VALUE("export-dynamic-symbol-list", LISTS_SYMBOLS),
    VALUE("dynamic-list", LISTS_SYMBOLS),
    VALUE("version-script", LISTS_SYMBOLS),
    VALUE("dependency-file", DEPENDENCY_FILE),
    FLAG("repro", PACKS_INPUTS),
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

    // These are listed so that their values are not taken for inputs, nor
    // their first letters for options.
    FLAG("eh-frame-hdr", OTHER),
    FLAG("enable-new-dtags", OTHER),
    FLAG("emit-relocs", OTHER),
    FLAG("help", OTHER),
    FLAG("undefined-version", OTHER),
    VALUE("compress-debug-sections", OTHER),
    VALUE("O", OTHER),
    VALUE("h", OTHER),
    VALUE("soname", OTHER),
    VALUE("hash-style", OTHER),
    VALUE("dynamic-linker", OTHER),
    VALUE("rpath", OTHER),
    VALUE("rpath-link", OTHER),
    VALUE("icf", OTHER),
    VALUE("Map", OTHER),
    VALUE("exclude-libs", OTHER),
    FLAG("end-group", OTHER),
    FLAG("end-lib", OTHER),
    OPTIONAL("build-id", OTHER),
    VALUE("y", OTHER),
    VALUE("trace-symbol", OTHER),
    VALUE("F", OTHER),
    VALUE("f", OTHER),
    VALUE("R", OTHER),
    VALUE("Tbss", OTHER),
    VALUE("Tdata", OTHER),
    VALUE("Ttext", OTHER),
    VALUE("Ttext-segment", OTHER),
    VALUE("Trodata-segment", OTHER),
    VALUE("auxiliary", OTHER),
    VALUE("call-graph-ordering-file", OTHER),
    VALUE("filter", OTHER),
    VALUE("just-symbols", OTHER),
    VALUE("out-implib", OTHER),
    VALUE("retain-symbols-file", OTHER),
    VALUE("section-ordering-file", OTHER),
    VALUE("symbol-ordering-file", OTHER),
    VALUE("undefined-glob", OTHER),
    VALUE("unresolved-symbols", OTHER),
    FLAG("error-unresolved-symbols", OTHER),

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
    FLAG("fat-lto-objects", FAT_OBJECTS),
    FLAG("no-fat-lto-objects", NO_FAT_OBJECTS),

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
