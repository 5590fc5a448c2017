#include "client/ld/command.h"

#include "client/ld/script.h"

void item_append_words(const struct item *item, struct arena *arena,
                       text_list *out) {
  for (size_t i = 0; i < G_N_ELEMENTS(item->words) && item->words[i]; i++)
    list_push(arena, *out, item->words[i]);
}

// Takes the item that starts at `*next`, and moves past it.
static struct item read_item(struct command *command, size_t *next) {
  static const struct linker_option unknown;
  text_list arguments = command->config.arguments;
  const char *first = arguments.at[(*next)++];
  struct item item = {ROLE_INPUT, {first}, first};
  if (first[0] != '-' || !first[1])
    return item;
  const struct linker_option *option =
      option_table_find(first, &item.value) ?: &unknown;
  if (!item.value && *next < arguments.count && option->form == FORM_VALUE)
    item.value = item.words[1] = arguments.at[(*next)++];
  if (!item.value && option->form == FORM_VALUE) {
    command->incomplete_option = first;
    option = &unknown;
  }
  item.role = option->role;
  if (option->spelling)
    item.spelling = arena_printf(command->arena, "%s%s", option->spelling,
                                 item.value ?: "");
  return item;
}

static void add_lto_option(struct command *command, const char *option) {
  // The path is for libraries that a plugin adds, and ours adds none.
  if (!g_str_has_prefix(option, "extra-library-path="))
    list_push(command->arena, command->config.lto_options, option);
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
  struct plugin_config *config = &command->config;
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
                                   config->output));
    break;
  case ROLE_FAT_OBJECTS:
  case ROLE_NO_FAT_OBJECTS:
    config->uses_fat_objects = item->role == ROLE_FAT_OBJECTS;
    break;
  default:
    break;
  }
}

static void note_symbol_item(struct command *command, const struct item *item) {
  struct plugin_config *config = &command->config;
  switch (item->role) {
  case ROLE_WRAP:
    list_push(command->arena, config->wrapped, item->value);
    break;
  case ROLE_KEEP:
  case ROLE_ENTRY:
    list_push(command->arena, config->kept, item->value);
    break;
  case ROLE_DEFSYM:
    script_read_defsym(command, item->value);
    break;
  case ROLE_EXPORT_DYNAMIC:
  case ROLE_NO_EXPORT_DYNAMIC:
    config->export_dynamic = item->role == ROLE_EXPORT_DYNAMIC;
    break;
  case ROLE_ALLOW_DUPLICATES:
    config->allow_duplicates = true;
    break;
  case ROLE_KEYWORD:
    config->allow_duplicates |= strcmp(item->value, "muldefs") == 0;
    break;
  case ROLE_WHOLE_ARCHIVE:
    config->uses_whole_archive = true;
    break;
  default:
    break;
  }
}

static void note_output_item(struct command *command, const struct item *item) {
  struct plugin_config *config = &command->config;
  switch (item->role) {
  case ROLE_OUTPUT:
    config->output = item->value;
    break;
  case ROLE_SHARED:
    config->output_kind = MAX(config->output_kind, OUTPUT_SHARED);
    break;
  case ROLE_PIE:
  case ROLE_NO_PIE:
    if (config->output_kind <= OUTPUT_PIE)
      config->output_kind =
          item->role == ROLE_PIE ? OUTPUT_PIE : OUTPUT_EXECUTABLE;
    break;
  case ROLE_RELOCATABLE:
    config->output_kind = OUTPUT_RELOCATABLE;
    break;
  case ROLE_FATAL_WARNINGS:
  case ROLE_NO_FATAL_WARNINGS:
    config->fatal_warnings = item->role == ROLE_FATAL_WARNINGS;
    break;
  case ROLE_EMULATION:
    config->emulation = item->value;
    break;
  case ROLE_DEPENDENCY_FILE:
    config->dependency_file = item->value;
    break;
  case ROLE_SYSROOT:
    command->sysroot = item->value;
    break;
  case ROLE_LIBRARY_PATH:
    list_push(command->arena, command->library_paths, item->value);
    break;
  case ROLE_PLUGIN:
    // The driver names a plugin only for -flto, which asks for their bitcode.
    config->uses_fat_objects = true;
    break;
  default:
    break;
  }
}

static void note_version(struct command *command, const struct item *item) {
  bool has_inputs = command->has[ROLE_INPUT] || command->has[ROLE_LIBRARY] ||
                    command->has[ROLE_SCRIPT];
  // With inputs, -v shows the version and goes on to link them.
  command->asks_version |=
      item->role == ROLE_VERSION &&
      (!has_inputs || g_str_has_suffix(item->words[0], "version"));
}

// The linker uses these without a reference from any input.
static void keep_default_symbols(struct command *command) {
  struct plugin_config *config = &command->config;
  list_push(command->arena, config->kept, "_init");
  list_push(command->arena, config->kept, "_fini");
  if (!command->has[ROLE_ENTRY])
    list_push(command->arena, config->kept, "_start");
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
    note_version(command, item);
  }
  keep_default_symbols(command);
  FOR_EACH (option, command->late_lto_options)
    add_lto_option(command, *option);
}
