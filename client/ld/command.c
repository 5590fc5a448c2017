#include "client/ld/command.h"

#include "client/ld/script.h"

void command_rule_out(struct command *command, enum linker linker,
                      const char *format, ...) {
  if (command->obstacles[linker])
    return;
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  command->obstacles[linker] = arena_text(command->arena, span_of_text(text));
}

void item_append_words(const struct item *item, struct arena *arena,
                       text_list *out) {
  for (size_t i = 0; i < G_N_ELEMENTS(item->words) && item->words[i]; i++)
    list_push(arena, *out, item->words[i]);
}

static bool takes_next(const struct linker_option *option, const char *next) {
  return option->form == FORM_VALUE ||
         (option->form == FORM_NUMBER &&
          g_ascii_string_to_unsigned(next, 10, 0, UINT_MAX, NULL, NULL));
}

static const char *respell(const struct linker_option *option,
                           const char *value, struct arena *arena) {
  // Both hash the output, as SHA-1 does, and only lld is sure to know them.
  if (option->role == ROLE_BUILD_ID && value &&
      (strcmp(value, "fast") == 0 || strcmp(value, "tree") == 0))
    return "--build-id=sha1";
  return option->spelling && (value || option->form == FORM_FLAG)
             ? arena_printf(arena, "%s%s", option->spelling, value ?: "")
             : NULL;
}

// Takes the item that starts at `*next`, and moves past it.
static struct item read_item(struct command *command, size_t *next) {
  static const struct linker_option unknown = {.support = TAKEN_BY_SOME};
  text_list arguments = command->handover.arguments;
  const char *first = arguments.at[(*next)++];
  struct item item = {ROLE_INPUT, {first}, first};
  if (first[0] != '-' || !first[1])
    return item;
  const struct linker_option *option =
      option_table_find(first, &item.value) ?: &unknown;
  if (!item.value && *next < arguments.count &&
      takes_next(option, arguments.at[*next]))
    item.value = item.words[1] = arguments.at[(*next)++];
  if (!item.value && option->form == FORM_VALUE) {
    command->incomplete_option = first;
    option = &unknown;
  }
  item.role = option->role;
  item.spelling = respell(option, item.value, command->arena);
  enum option_support support = item.role == ROLE_KEYWORD
                                    ? option_table_keyword_support(item.value)
                                    : option->support;
  command->support = MAX(command->support, support);
  return item;
}

static void add_lto_option(struct command *command, const char *option) {
  static const char extra_path[] = "extra-library-path=";
  if (!g_str_has_prefix(option, extra_path)) {
    list_push(command->arena, command->handover.lto_options, option);
    return;
  }
  // The path is for the libraries that bitcode depends on, which we look up.
  list_push(command->arena, command->library_paths,
            option + strlen(extra_path));
}

static void add_lto_mode(struct command *command, const struct item *item) {
  bool thin = strcmp(item->value, "thin") == 0;
  if (thin || strcmp(item->value, "full") == 0) {
    list_push(command->arena, command->late_lto_options, "unifiedlto");
    list_push(command->arena, command->late_lto_options,
              thin ? "thinlto" : "no-thinlto");
  } else if (strcmp(item->value, "default") == 0) {
    list_push(command->arena, command->late_lto_options, "no-unifiedlto");
  } else {
    add_lto_option(command,
                   arena_printf(command->arena, "lto=%s", item->value));
  }
}

static void note_lto_item(struct command *command, const struct item *item) {
  struct handover *handover = &command->handover;
  switch (item->role) {
  case ROLE_PLUGIN:
    command->toolchain_plugin = item->value;
    break;
  case ROLE_PLUGIN_OPTION:
    add_lto_option(command, item->value);
    break;
  case ROLE_LLD_LTO:
    add_lto_option(command, item->spelling);
    break;
  case ROLE_LLD_LTO_MODE:
    add_lto_mode(command, item);
    break;
  case ROLE_LLD_TIME_TRACE:
    add_lto_option(
        command,
        item->value ? arena_printf(command->arena, "time-trace=%s", item->value)
                    : arena_printf(command->arena, "time-trace=%s.time-trace",
                                   handover->output));
    break;
  case ROLE_LLD_ONLY:
    command->lld_only_option = item->words[0];
    break;
  case ROLE_FAT_OBJECTS:
  case ROLE_NO_FAT_OBJECTS:
    handover->uses_fat_objects = item->role == ROLE_FAT_OBJECTS;
    break;
  case ROLE_DEPENDENT_LIBRARIES:
  case ROLE_NO_DEPENDENT_LIBRARIES:
    handover->ignore_dependent_libraries =
        item->role == ROLE_NO_DEPENDENT_LIBRARIES;
    break;
  case ROLE_RESTART_WITHOUT_MOLD:
    command_rule_out(command, LINKER_MOLD, "%s", item->value);
    break;
  case ROLE_RESTART_WITHOUT_BFD:
    command_rule_out(command, LINKER_BFD, "%s", item->value);
    break;
  case ROLE_RESTART_WITH_LIBRARY:
    list_push(command->arena, handover->libraries, item->value);
    break;
  default:
    break;
  }
}

static void note_symbol_item(struct command *command, const struct item *item) {
  struct handover *handover = &command->handover;
  switch (item->role) {
  case ROLE_WRAP:
    list_push(command->arena, handover->wrapped, item->value);
    break;
  case ROLE_KEEP:
  case ROLE_ENTRY:
    list_push(command->arena, handover->kept, item->value);
    break;
  case ROLE_DEFSYM:
    script_read_defsym(command, item->value);
    break;
  case ROLE_EXPORT_DYNAMIC:
  case ROLE_NO_EXPORT_DYNAMIC:
    handover->export_dynamic = item->role == ROLE_EXPORT_DYNAMIC;
    break;
  case ROLE_ALLOW_DUPLICATES:
    handover->allow_duplicates = true;
    break;
  case ROLE_KEYWORD:
    handover->allow_duplicates |= strcmp(item->value, "muldefs") == 0;
    break;
  case ROLE_WHOLE_ARCHIVE:
    handover->uses_whole_archive = true;
    break;
  default:
    break;
  }
}

static void note_output_item(struct command *command, const struct item *item) {
  struct handover *handover = &command->handover;
  switch (item->role) {
  case ROLE_OUTPUT:
    handover->output = item->value;
    break;
  case ROLE_SHARED:
    handover->output_kind = MAX(handover->output_kind, OUTPUT_SHARED);
    break;
  case ROLE_PIE:
  case ROLE_NO_PIE:
    if (handover->output_kind <= OUTPUT_PIE)
      handover->output_kind =
          item->role == ROLE_PIE ? OUTPUT_PIE : OUTPUT_EXECUTABLE;
    break;
  case ROLE_RELOCATABLE:
    handover->output_kind = OUTPUT_RELOCATABLE;
    command->prefers_bfd = true;
    break;
  case ROLE_FATAL_WARNINGS:
  case ROLE_NO_FATAL_WARNINGS:
    handover->fatal_warnings = item->role == ROLE_FATAL_WARNINGS;
    break;
  case ROLE_EMULATION:
    handover->emulation = item->value;
    break;
  case ROLE_DEPENDENCY_FILE:
    handover->dependency_file = item->value;
    break;
  case ROLE_NAMES_INPUTS:
    handover->names_objects = true;
    break;
  case ROLE_SYSROOT:
    command->sysroot = item->value;
    break;
  case ROLE_LIBRARY_PATH:
    list_push(command->arena, command->library_paths, item->value);
    break;
  case ROLE_PLUGIN:
    // The driver names a plugin only for -flto, which asks for their bitcode.
    handover->uses_fat_objects = true;
    break;
  default:
    break;
  }
}

static void note_support(struct command *command, const struct item *item) {
  bool has_inputs = command->has[ROLE_INPUT] || command->has[ROLE_LIBRARY] ||
                    command->has[ROLE_SCRIPT];
  // With inputs, -v shows the version and goes on to link them.
  command->asks_version |=
      item->role == ROLE_VERSION &&
      (!has_inputs || g_str_has_suffix(item->words[0], "version"));
  if (item->role == ROLE_EXPORT_SYMBOL && strpbrk(item->value, "*?["))
    command_rule_out(command, LINKER_GOLD,
                     "it exports nothing by a pattern such as %s", item->value);
  if (item->role == ROLE_KEYWORD &&
      strcmp(item->value, "pack-relative-relocs") == 0)
    command->old_mold_obstacle = "glibc rejects its -z pack-relative-relocs";
  if (item->role == ROLE_START_LIB)
    command_rule_out(command, LINKER_BFD, "it has no --start-lib");
  if (item->role == ROLE_NOT_MOLD)
    command_rule_out(command, LINKER_MOLD, "it does not carry out %s",
                     item->words[0]);
}

// The linker uses these without a reference from any input.
static void keep_default_symbols(struct command *command) {
  struct handover *handover = &command->handover;
  list_push(command->arena, handover->kept, "_init");
  list_push(command->arena, handover->kept, "_fini");
  if (!command->has[ROLE_ENTRY])
    list_push(command->arena, handover->kept, "_start");
}

void command_parse(struct command *command, text_list arguments,
                   struct arena *arena) {
  *command = (struct command){
      arena, {.arguments = arguments, .output = "a.out"}, .sysroot = ""};
  for (size_t next = 0; next < arguments.count;) {
    struct item item = read_item(command, &next);
    command->has[item.role] = true;
    list_push(arena, command->items, item);
    note_output_item(command, &item);
  }
  FOR_EACH (item, command->items) {
    note_symbol_item(command, item);
    note_lto_item(command, item);
    note_support(command, item);
  }
  keep_default_symbols(command);
  FOR_EACH (option, command->late_lto_options)
    add_lto_option(command, *option);
}
