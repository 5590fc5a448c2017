#include "client/ld/choice.h"

#include "client/ld/invoke.h"
#include "client/ld/response_file.h"

#include <sys/utsname.h>

static const char *const linker_names[LINKER_COUNT] = {"mold", "gold", "bfd"};

// The GNU linkers are built for one target, and for another have its prefix.
static const struct {
  const char *emulation;
  const char *machine;
  const char *prefix;
} targets[] = {
    {"elf_x86_64", "x86_64", "x86_64-linux-gnu-"},
    {"elf_i386", "x86_64", "i686-linux-gnu-"},
    {"aarch64linux", "aarch64", "aarch64-linux-gnu-"},
    {"aarch64elf", "aarch64", "aarch64-linux-gnu-"},
};

const char *choice_find_program(const char *name, struct arena *arena) {
  g_autofree char *path = g_find_program_in_path(name);
  if (!path)
    path = g_find_program_in_path(arena_printf(arena, "/usr/bin/%s", name));
  return path ? arena_text(arena, span_of_text(path)) : NULL;
}

static const char *cross_prefix(const char *emulation) {
  struct utsname host;
  uname(&host);
  for (size_t i = 0; i < G_N_ELEMENTS(targets); i++)
    if (g_strcmp0(emulation, targets[i].emulation) == 0 &&
        strcmp(host.machine, targets[i].machine) != 0)
      return targets[i].prefix;
  return "";
}

static const char *find_linker(struct command *command, enum linker linker) {
  const char *name = linker == LINKER_MOLD
                         ? "mold"
                         : arena_printf(command->arena, "%sld.%s",
                                        cross_prefix(command->emulation),
                                        linker_names[linker]);
  const char *path = choice_find_program(name, command->arena);
  if (!path)
    command_rule_out(command, linker, "%s is not installed", name);
  return path;
}

bool choice_probe(const char *program, text_list arguments, struct arena *arena,
                  const char **complaint) {
  // A linker parses its options in order, and stops at this one.
  list_push(arena, arguments, "--version");
  struct error err;
  char **argv = response_file_argv(program, arguments, arena, &err);
  g_autofree char *text = NULL;
  int status = -1;
  if (argv)
    g_spawn_sync(NULL, argv, NULL,
                 G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_LEAVE_DESCRIPTORS_OPEN,
                 NULL, NULL, NULL, &text, &status, NULL);
  *complaint = text && *text
                   ? arena_text(arena, span_of(text, strcspn(text, "\n")))
                   : NULL;
  if (status != 0 && !*complaint)
    *complaint = "it cannot be run";
  return status == 0;
}

// `is_strict` passes over a linker that only warns that it ignores an option.
static bool try_linker(struct command *command, enum linker linker,
                       bool is_strict, struct choice *choice) {
  if (command->obstacles[linker])
    return false;
  *choice = (struct choice){linker, find_linker(command, linker)};
  if (!choice->program || !command->has_uncommon_options)
    return choice->program != NULL;
  const char *complaint = NULL;
  if (choice_probe(choice->program, invoke_arguments(command, linker),
                   command->arena, &complaint))
    return !complaint || !is_strict;
  command_rule_out(command, linker, "%s", complaint);
  return false;
}

static int explain_all(const struct command *command, struct error *err) {
  g_autoptr(GString) text = g_string_new("no native linker can do this link");
  for (enum linker i = 0; i < LINKER_COUNT; i++)
    g_string_append_printf(text, "%s %s (%s)", i ? "," : ":", linker_names[i],
                           command->obstacles[i]);
  return error_set(err, "%s", text->str);
}

int choice_make(struct command *command, const struct settings *settings,
                struct choice *choice, struct error *err) {
  static const enum linker orders[2][LINKER_COUNT] = {
      {LINKER_MOLD, LINKER_GOLD, LINKER_BFD},
      {LINKER_BFD, LINKER_GOLD, LINKER_MOLD}};
  uint64_t forced = settings->of[SETTING_LINKER].number;
  if (forced) {
    enum linker linker = (enum linker)(forced - 1);
    if (try_linker(command, linker, false, choice))
      return 0;
    return error_set(err,
                     "%s cannot do this link: %s; with LTOD_LINKER=auto, ltod "
                     "takes a linker that can",
                     linker_names[linker], command->obstacles[linker]);
  }
  for (int pass = 0; pass < 2; pass++)
    for (size_t i = 0; i < LINKER_COUNT; i++)
      if (try_linker(command, orders[command->prefers_bfd][i], !pass, choice))
        return 0;
  return explain_all(command, err);
}
