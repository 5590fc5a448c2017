#include "client/lld/command_line.h"

#include "client/lib/link_options.h"

struct reader {
  struct command_line command;
  struct arena *arena;
  const char *jobs;
  const char *threads;
  bool has_cache;
  bool is_reproduced;
};

// lld overrides these options of LLVM's, or has put them into its
// configuration.
static const char *const settled_by_lld[] = {"addrsig",
                                             "basic-block-address-map",
                                             "basic-block-sections",
                                             "data-sections",
                                             "function-sections",
                                             "mcpu",
                                             "unique-basic-block-section-names",
                                             NULL};

static const char *const debug_output_options[] = {
    "debug",  "debug-only",   "debug-pass", "print-*",
    "stats*", "time-passes*", NULL};

static void note(const char **first, const char *word) {
  *first = *first ?: word;
}

static void read_llvm_option(struct reader *reader, const char *option) {
  struct command_line *command = &reader->command;
  if (llvm_option_matches(option, (const char *[]){"load", NULL}))
    note(&command->llvm_plugin, option);
  else if (*option != '-')
    note(&command->needs_lld, option);
  else if (llvm_option_matches(option, debug_output_options))
    note(&command->wants_debug_output, option);
  else if (!llvm_option_matches(option, settled_by_lld))
    list_push(reader->arena, command->lto_options, option);
}

// LLVMgold and libltod have options after -plugin-opt= that lld refuses.
// Returns false if this is none of them.
static bool read_plugin_option(struct reader *reader, const char *option) {
  struct command_line *command = &reader->command;
  if (g_str_has_prefix(option, "extra-library-path=")) {
    list_push(reader->arena, command->words, "-L");
    list_push(reader->arena, command->words, strchr(option, '=') + 1);
    return true;
  }
  enum option_effect effect = link_options_effect(option);
  if (effect == OPTION_HAS_EFFECT) {
    note(&command->daemon_option, option);
    list_push(reader->arena, command->late_lto_options, option);
  }
  return effect != OPTION_UNKNOWN;
}

// Returns whether lld gets the argument.
static bool read_argument(struct reader *reader,
                          const struct lld_argument *argument) {
  struct command_line *command = &reader->command;
  struct arena *arena = reader->arena;
  const char *word = command->given.at[argument->first_word];
  const char *value = argument->value;
#define IS(text) g_str_equal(argument->name, text)
  if (IS("<input>"))
    return true;
  if (IS("plugin-opt="))
    return !read_plugin_option(reader, value);
  if (IS("plugin-opt=thinlto") && *value)
    read_plugin_option(reader, arena_printf(arena, "thinlto%s", value));
  else if (IS("plugin-opt=thinlto"))
    list_push(arena, command->lto_options, "thinlto");
  else if (IS("plugin-opt=-"))
    read_llvm_option(reader, arena_printf(arena, "-%s", value));
  else if (IS("<unknown>"))
    note(&command->unknown, word);
  else if (IS("o"))
    command->output = value;
  else if (IS("plugin"))
    command->driver_plugin = value;
  else if (IS("wrap"))
    list_push(arena, command->wrapped, value);
  else if (IS("thinlto-jobs="))
    reader->jobs = value;
  else if (IS("threads"))
    reader->threads = value;
  else if (IS("load-pass-plugin"))
    note(&command->pass_plugin, word);
  else if (IS("thinlto-distributor="))
    note(&command->needs_lld, word);
  else if (IS("thinlto-emit-index-files") ||
           g_str_has_prefix(argument->name, "thinlto-index-only"))
    note(&command->wants_debug_output, word);
  command->asks_version |= IS("version");
  command->collects_sections |= IS("gc-sections");
  reader->has_cache |= IS("thinlto-cache-dir=") && *value;
  reader->is_reproduced |= IS("reproduce");
  return true;
}

// The value of an option may be the next word, after a flag of its own:
// "-plugin-opt O2", or "-mllvm -threshold -mllvm 5".
static text_list join_values(text_list words, struct arena *arena) {
  text_list joined = {arena_alloc(arena, words.count + 1, sizeof *joined.at)};
  for (size_t i = 0; i < words.count; i++) {
    const char **at = &words.at[i];
    size_t left = words.count - i;
    const char *word = *at;
    if (left >= 2 && (g_str_equal(word, "-plugin-opt") ||
                      g_str_equal(word, "--plugin-opt"))) {
      word = arena_printf(arena, "%s=%s", word, at[1]);
      i++;
    } else if (left >= 4 && g_str_equal(word, "-mllvm") &&
               g_str_equal(at[2], "-mllvm") && *at[1] == '-' &&
               !strchr(at[1], '=') && !strchr("-@", *at[3])) {
      word = arena_printf(arena, "-mllvm=%s=%s", at[1], at[3]);
      i += 3;
    }
    joined.at[joined.count++] = word;
  }
  return joined;
}

static text_list expand(char **argv, struct arena *arena) {
  text_list words = {(const char **)argv, g_strv_length(argv)};
  bool has_files = false;
  FOR_EACH (word, words)
    has_files |= **word == '@';
  if (!has_files)
    return words;
  bool windows_quoting = false;
  lld_argument_list arguments = lld_parse(words, arena);
  FOR_EACH (argument, arguments)
    if (IS("rsp-quoting"))
      windows_quoting = g_str_equal(argument->value, "windows");
  return lld_expand_response_files(words, windows_quoting, arena);
}

// Each default goes first, so that the user's own option overrides it.
static text_list with_defaults(const struct reader *reader) {
  struct arena *arena = reader->arena;
  text_list words = {0};
  // As in GNU ld, a version script may name a symbol that nothing defines.
  list_push(arena, words, "--undefined-version");
  // clang passes a plugin for -flto, and this option only to a linker named
  // lld.
  if (reader->command.driver_plugin)
    list_push(arena, words, "--fat-lto-objects");
  // A reproducer must work with stock lld.
  if (!reader->has_cache && !reader->is_reproduced &&
      !g_getenv("LLD_REPRODUCE"))
    list_push(arena, words, "--thinlto-cache-dir=" LLD_NO_CACHE);
  FOR_EACH (word, reader->command.words)
    list_push(arena, words, *word);
  return words;
}

bool command_line_has(const struct command_line *command, const char *option) {
  FOR_EACH (word, command->given)
    if (g_str_equal(*word, option))
      return true;
  return false;
}

struct command_line command_line_read(char **argv, struct arena *arena) {
  text_list given = join_values(expand(argv, arena), arena);
  struct reader reader = {{.given = given, .output = "a.out"}, arena};
  struct command_line *command = &reader.command;
  lld_argument_list arguments = lld_parse(given, arena);
  size_t next = 0;
  FOR_EACH (argument, arguments) {
    while (next < argument->first_word)
      list_push(arena, command->words, given.at[next++]);
    next += !read_argument(&reader, argument);
  }
  while (next < given.count)
    list_push(arena, command->words, given.at[next++]);
  // lld gives LLVM these after those of -plugin-opt=.
  FOR_EACH (argument, arguments)
    if (IS("mllvm"))
      read_llvm_option(&reader, argument->value);
  if (reader.jobs || reader.threads)
    list_push(arena, command->lto_options,
              arena_printf(arena, "jobs=%s", reader.jobs ?: reader.threads));
  command->words = with_defaults(&reader);
  return *command;
}
