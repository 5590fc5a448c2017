#include "client/ld/choice.h"

#include "client/ld/invoke.h"
#include "common/formats/response_file.h"
#include "client/ld/target.h"

#include <sys/utsname.h>

static const char *const linker_names[LINKER_COUNT] = {"mold", "gold", "bfd"};

const char *choice_find_program(const char *name, struct arena *arena) {
  g_autofree char *path = g_find_program_in_path(name);
  if (!path)
    path = g_find_program_in_path(arena_printf(arena, "/usr/bin/%s", name));
  return path ? arena_text(arena, span_of_text(path)) : NULL;
}

// The GNU linkers are built for one target, and for another have its prefix.
static const char *cross_prefix(const char *emulation) {
  struct utsname host;
  uname(&host);
  const struct target *target = target_of_emulation(emulation);
  return target && strcmp(host.machine, target->host) != 0 ? target->prefix
                                                           : "";
}

static const char *find_linker(struct command *command, enum linker linker) {
  const char *name =
      linker == LINKER_MOLD
          ? "mold"
          : arena_printf(command->arena, "%sld.%s",
                         cross_prefix(command->handover.emulation),
                         linker_names[linker]);
  const char *path = choice_find_program(name, command->arena);
  if (!path)
    command_rule_out(command, linker, "%s is not installed", name);
  return path;
}

static const char *first_line(const char *text, struct arena *arena) {
  return text && *text ? arena_text(arena, span_of(text, strcspn(text, "\n")))
                       : NULL;
}

struct verdict choice_probe(const char *program, text_list arguments,
                            struct arena *arena) {
  // A linker parses its options in order, and stops at this one.
  list_push(arena, arguments, "--version");
  struct error err;
  char **argv = response_file_argv(program, arguments, arena, &err);
  g_autofree char *output = NULL;
  g_autofree char *errors = NULL;
  int status = -1;
  if (argv)
    g_spawn_sync(NULL, argv, NULL, G_SPAWN_LEAVE_DESCRIPTORS_OPEN, NULL, NULL,
                 &output, &errors, &status, NULL);
  return (struct verdict){status == 0, first_line(output, arena) ?: "",
                          first_line(errors, arena)
                              ?: (status ? "it cannot be run" : NULL)};
}

static bool needs_probe(const struct command *command, enum linker linker) {
  if (linker == LINKER_MOLD)
    return command->support > TAKEN_BY_MOLD || command->old_mold_obstacle;
  return command->support > TAKEN_BY_ALL;
}

// `is_strict` passes over a linker that only warns that it ignores an option.
static bool try_linker(struct command *command, enum linker linker,
                       bool is_strict, struct choice *choice) {
  if (command->obstacles[linker])
    return false;
  *choice = (struct choice){linker, find_linker(command, linker)};
  if (!choice->program || !needs_probe(command, linker))
    return choice->program != NULL;
  struct verdict verdict = choice_probe(
      choice->program, invoke_options(command, linker), command->arena);
  if (!verdict.accepts)
    command_rule_out(command, linker, "%s", verdict.complaint);
  if (linker == LINKER_MOLD && command->old_mold_obstacle &&
      strverscmp(verdict.version, "mold 2.37") < 0)
    command_rule_out(command, linker, "%s", command->old_mold_obstacle);
  return !command->obstacles[linker] && !(verdict.complaint && is_strict);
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
