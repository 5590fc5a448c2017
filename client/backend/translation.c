// Bitcode already holds the effect of most of clang's flags, and clang ignores
// those in a ThinLTO backend. The table has each flag that the backend does
// read (runThinLTOBackend and initTargetOptions, in clang's BackendUtil.cpp),
// and each that makes clang load or write something else.
#include "client/backend/translation.h"

// The flags whose meaning depends on others, as last given.
struct reading {
  struct translation result;
  const char *action, *level, *triple, *relocation, *tuning, *debug_info;
  const char *unroll, *vectorize_loops, *vectorize_slp;
  const char *samples, *instrument, *instrument_path, *use, *use_path;
  const char *hide_warnings, *fail_on_warnings;
  text_list features;
};

enum action {
  OPTION,   // Gives `option`, followed by the flag's value.
  REMEMBER, // Keeps the value, or `option` if there is one.
  FEATURE,
  IGNORE,
};

// The last character of `flag` may say where its value is: '=' or '*' for right
// after it, and ' ' for the next argument. The first rule that matches is
// taken.
struct rule {
  const char *flag;
  enum action action;
  const char *option;
  size_t offset;
};

#define GIVES(flag, option) {flag, OPTION, option}
#define SAME(flag) {flag, OPTION, flag}
#define KEEPS(flag, member, ...)                                               \
  {flag, REMEMBER, .offset = offsetof(struct reading, member), __VA_ARGS__}

static const struct rule rules[] = {
    KEEPS("-emit-obj", action),
    KEEPS("-o ", result.output),
    KEEPS("-fthinlto-index=", result.index),
    KEEPS("-split-dwarf-file ", result.dwo_name),
    KEEPS("-split-dwarf-output ", result.dwo_output),
    KEEPS("-opt-record-file ", result.remarks_output),
    KEEPS("-w", hide_warnings),
    KEEPS("-Werror*", fail_on_warnings),

    KEEPS("-O*", level),
    KEEPS("-funroll-loops", unroll, .option = "unroll-loops"),
    KEEPS("-fno-unroll-loops", unroll, .option = "no-unroll-loops"),
    KEEPS("-vectorize-loops", vectorize_loops),
    KEEPS("-vectorize-slp", vectorize_slp),
    GIVES("-floop-interchange", "-enable-loopinterchange"),
    GIVES("-fveclib=", "-vector-library="),
    GIVES("-mllvm ", ""),
    GIVES("-mlimit-float-precision ", "-limit-float-precision="),

    KEEPS("-triple ", triple),
    KEEPS("-mrelocation-model ", relocation),
    {"-target-feature ", FEATURE},
    GIVES("-target-cpu ", "mcpu="),
    GIVES("-target-abi ", "-target-abi="),
    {"-mcmodel=default", IGNORE},
    GIVES("-mcmodel=", "-code-model="),
    GIVES("-mtls-size=", "-tls-size="),
    GIVES("-femulated-tls", "-emulated-tls"),
    SAME("-enable-tlsdesc"),
    GIVES("-falign-loops=", "-align-loops="),
    GIVES("-fjmc", "-enable-jmc-instrument"),

    GIVES("-ffunction-sections", "function-sections"),
    GIVES("-fdata-sections", "data-sections"),
    GIVES("-faddrsig", "addrsig"),
    GIVES("-fno-unique-section-names", "-unique-section-names=0"),
    GIVES("-fseparate-named-sections", "-separate-named-sections"),
    GIVES("-fno-use-init-array", "-use-ctors"),
    GIVES("-fno-zero-initialized-in-bss", "-nozero-initialized-in-bss"),
    GIVES("-fstack-size-section", "-stack-size-section"),
    GIVES("-fexperimental-call-graph-section", "-call-graph-section"),
    GIVES("-fno-xray-function-index", "-xray-function-index=0"),
    GIVES("-fbasic-block-sections=list=", "basic-block-sections="),
    GIVES("-fbasic-block-sections=", "basic-block-sections="),
    GIVES("-fbasic-block-address-map", "basic-block-address-map"),
    GIVES("-funique-basic-block-section-names",
          "unique-basic-block-section-names"),
    GIVES("-fsplit-machine-functions", "-split-machine-functions"),
    GIVES("-fpartition-static-data-sections",
          "-partition-static-data-sections"),

    KEEPS("-debugger-tuning=", tuning),
    KEEPS("-debug-info-kind=", debug_info),
    GIVES("-gstrict-dwarf", "-strict-dwarf"),
    GIVES("-gdwarf64", "-dwarf64"),
    GIVES("--gsframe", "-gsframe"),
    GIVES("-fforce-dwarf-frame", "-force-dwarf-frame-section"),
    GIVES("-femit-dwarf-unwind=", "-emit-dwarf-unwind="),

    GIVES("--crel", "-crel"),
    GIVES("-mmapsyms=implicit", "-implicit-mapsyms"),
    GIVES("-mrelax-all", "-mc-relax-all"),
    GIVES("-mrelax-relocations=no", "no-relax-relocations"),
    GIVES("-msave-temp-labels", "-save-temp-labels"),
    GIVES("-massembler-fatal-warnings", "-fatal-warnings"),
    GIVES("-massembler-no-warn", "-no-warn"),
    {"-mnoexecstack", IGNORE}, // The code generator writes that note anyway.

    KEEPS("-fprofile-sample-use=", samples),
    GIVES("-fprofile-remapping-file=", "profile-remapping="),
    KEEPS("-fprofile-instrument=", instrument),
    KEEPS("-fprofile-instrument-path=", instrument_path),
    KEEPS("-fprofile-instrument-use=", use),
    KEEPS("-fprofile-instrument-use-path=", use_path),

    GIVES("-Rpass=", "-pass-remarks="),
    GIVES("-Rpass-missed=", "-pass-remarks-missed="),
    GIVES("-Rpass-analysis=", "-pass-remarks-analysis="),
    GIVES("-opt-record-format ", "opt-remarks-format="),
    GIVES("-opt-record-passes ", "opt-remarks-passes="),
    GIVES("-fdiagnostics-show-hotness", "opt-remarks-with-hotness"),
    GIVES("-fdebug-pass-manager", "debug-pass-manager"),

    // The values of these are the user's, and may look like flags.
    {"-main-file-name ", IGNORE},
    {"-record-command-line ", IGNORE},
    {"-dwarf-debug-flags ", IGNORE},
};

static const char *const refused[] = {
    // Other outputs.
    "-S", "-emit-*", "-fsyntax-only", "-save-temps*",
    "-stats-file=", "-print-stats", "-ftime-report*", "-ftime-trace*",
    "-stack-usage-file", "-serialize-diagnostic-file", "-diagnostic-log-file",
    "-mdebug-pass", "-fembed-*", "-verify*", "-llvm-verify-each", "-R*",
    "-Wmisexpect", "-fdiagnostics-hotness-threshold=",
    // Other inputs.
    "-load", "-plugin", "-add-plugin", "-fpass-plugin=", "-mlink-*", "-I*",
    "-isystem*", "-iquote*", "-ivfsoverlay*", "-vfsoverlay*",
    "-working-directory*",
    // Settings that LLVM has no option for, or that are for other targets.
    "-compress-debug-sections*", "--compress-debug-sections*",
    "-fbinutils-version=", "-no-integrated-as", "-fexperimental-loop-fusion",
    "-exception-model*", "-meabi", "-mfloat-abi", "-fms-hotpatch",
    "-fswift-async-fp="};

// Returns the text after the flag, or NULL if `argument` is another flag.
static const char *match(const char *flag, const char *argument) {
  size_t size = strlen(flag);
  char last = flag[size - 1];
  size -= last == '*' || last == ' ';
  if (strncmp(flag, argument, size) != 0)
    return NULL;
  return last == '*' || last == '=' || !argument[size] ? argument + size : NULL;
}

static void add(struct reading *reading, struct arena *arena,
                const char *option, const char *value) {
  list_push(arena, reading->result.options,
            arena_printf(arena, "%s%s", option, value));
}

static void apply(struct reading *reading, struct arena *arena,
                  const struct rule *rule, const char *value) {
  if (rule->action == OPTION)
    add(reading, arena, rule->option, value);
  else if (rule->action == FEATURE)
    list_push(arena, reading->features, value);
  else if (rule->action == REMEMBER)
    G_STRUCT_MEMBER(const char *, reading, rule->offset) =
        rule->option ? rule->option : value;
}

// Returns how many arguments it has read, or fails.
static int read_flag(struct reading *reading, struct arena *arena,
                     const char *const *at, struct error *err) {
  for (const struct rule *rule = rules; rule < rules + G_N_ELEMENTS(rules);
       rule++) {
    const char *value = match(rule->flag, *at);
    if (!value)
      continue;
    bool is_separate = g_str_has_suffix(rule->flag, " ");
    apply(reading, arena, rule, is_separate ? at[1] : value);
    return 1 + is_separate;
  }
  for (size_t i = 0; i < G_N_ELEMENTS(refused); i++)
    if (match(refused[i], *at))
      return error_set(err, "ltod cannot reproduce clang's %s", *at);
  return 1;
}

static unsigned level_of(const char *text) {
  if (!text)
    return 0;
  if (g_ascii_isdigit(*text))
    return MIN(g_ascii_strtoull(text, NULL, 10), 3);
  if (strcmp(text, "fast") == 0)
    return 3;
  return *text == 's' || *text == 'z' ? 2 : 1;
}

static int add_pipeline(struct reading *reading, struct arena *arena,
                        struct error *err) {
  unsigned level = level_of(reading->level);
  add(reading, arena, arena_printf(arena, "O%u", level), "");
  add(reading, arena, arena_printf(arena, "CGO%u", level), "");
  add(reading, arena,
      reading->unroll ?: (level > 1 ? "unroll-loops" : "no-unroll-loops"), "");
  if (level == 1 && (reading->vectorize_loops || reading->vectorize_slp))
    return error_set(err, "ltod cannot vectorize at -O1");
  if (level > 1 && !reading->vectorize_loops)
    add(reading, arena, "-vectorize-loops=0", "");
  if (level > 1 && !reading->vectorize_slp)
    add(reading, arena, "-vectorize-slp=0", "");
  return 0;
}

static int add_target(struct reading *reading, struct arena *arena,
                      struct error *err) {
  if (!strstr(reading->triple, "-linux"))
    return error_set(err, "ltod does not compile for %s", reading->triple);
  if (strcmp(reading->relocation, "pic") != 0 &&
      strcmp(reading->relocation, "static") != 0)
    return error_set(err, "ltod has no relocation model '%s'",
                     reading->relocation);
  add(reading, arena, "mtriple=", reading->triple);
  add(reading, arena, "relocation=", reading->relocation);
  FOR_EACH (feature, reading->features)
    add(reading, arena, "-mattr=", *feature);
  return 0;
}

static void add_debug_info(struct reading *reading, struct arena *arena) {
  if (strcmp(reading->tuning, "gdb") != 0) // LLVM's own default on Linux.
    add(reading, arena, "-debugger-tune=", reading->tuning);
  if (reading->debug_info && !g_str_has_prefix(reading->debug_info, "line-") &&
      level_of(reading->level))
    add(reading, arena, "-emit-call-site-info", "");
}

static void add_profiles(struct reading *reading, struct arena *arena) {
  if (reading->samples)
    add(reading, arena, "sample-profile=", reading->samples);
  if (reading->result.remarks_output &&
      (reading->samples || *reading->use_path))
    add(reading, arena, "opt-remarks-with-hotness", "");
  if (strcmp(reading->instrument, "csllvm") == 0) {
    add(reading, arena, "cs-profile-generate", "");
    add(reading, arena, "cs-profile-path=", reading->instrument_path);
  } else if (strcmp(reading->use, "csllvm") == 0) {
    add(reading, arena, "cs-profile-path=", reading->use_path);
  }
}

static int check_files(const struct reading *reading, struct error *err) {
  const struct translation *result = &reading->result;
  if (!reading->action || !result->index || !result->output)
    return error_set(err, "the command does not compile to an object");
  if (strcmp(result->output, "-") == 0 || strcmp(result->input, "-") == 0)
    return error_set(err, "the command uses a standard stream");
  return 0;
}

int translation_make(text_list arguments, struct arena *arena,
                     struct translation *translation, struct error *err) {
  struct reading reading = {.triple = "",
                            .relocation = "pic",
                            .tuning = "gdb",
                            .instrument = "",
                            .instrument_path = "default_%m.profraw",
                            .use = "",
                            .use_path = ""};
  // The driver ends the command with "-x ir INPUT".
  if (arguments.count < 3 ||
      strcmp(arguments.at[arguments.count - 2], "ir") != 0)
    return error_set(err, "the command's input is not bitcode");
  reading.result.input = arguments.at[arguments.count - 1];
  add(&reading, arena, "no-function-sections", "");
  add(&reading, arena, "no-data-sections", "");
  add(&reading, arena, "no-addrsig", "");
  for (size_t i = 0; i + 3 < arguments.count;) {
    int count = read_flag(&reading, arena, arguments.at + i, err);
    if (count < 0)
      return -1;
    i += count;
  }
  if (check_files(&reading, err) < 0 ||
      add_pipeline(&reading, arena, err) < 0 ||
      add_target(&reading, arena, err) < 0)
    return -1;
  add_debug_info(&reading, arena);
  add_profiles(&reading, arena);
  *translation = reading.result;
  translation->hides_warnings = reading.hide_warnings != NULL;
  translation->warnings_may_fail = reading.fail_on_warnings != NULL;
  return 0;
}
