#include "client/ld/invoke.h"

#include "client/ld/response_file.h"
#include "client/lib/janitor.h"

#include <fcntl.h>

// mold compares each argument with every option that it has, which can take
// longer than linking an input. So long runs of inputs go into linker scripts.
enum { SHORTEST_RUN = 8 };

struct wording {
  const struct command *command;
  enum linker linker;
  bool regroups;
  bool uses_scripts;
  const char *directory; // For the scripts. It is made for the first one.
  text_list arguments;
};

// In a script, some names have another meaning.
static bool fits_in_script(const struct item *item) {
  return item->kind != FILE_OTHER && item->role == ROLE_INPUT &&
         !strchr("=$-", *item->path) && !strpbrk(item->path, "\"\\");
}

// mold looks for a relative name beside the script first.
static bool is_shadowed(const char *directory, const char *name) {
  if (*name == '/' || !strstr(name, ".."))
    return false;
  g_autofree char *path = g_canonicalize_filename(name, directory);
  return g_file_test(path, G_FILE_TEST_EXISTS);
}

static bool make_directory(struct wording *wording) {
  struct janitor janitor;
  struct error ignored;
  if (wording->directory)
    return true;
  wording->directory =
      janitor_directory(&janitor, wording->command->arena, &ignored);
  // The directory must last until the linker, which we become, has ended.
  wording->uses_scripts =
      wording->directory && fcntl(janitor.fd, F_SETFD, 0) == 0;
  return wording->uses_scripts;
}

static bool add_script(struct wording *wording, const struct item *items,
                       size_t count) {
  struct arena *arena = wording->command->arena;
  if (count < SHORTEST_RUN || !wording->uses_scripts ||
      !make_directory(wording))
    return false;
  g_autoptr(GString) text = g_string_new("INPUT(\n");
  for (size_t i = 0; i < count; i++) {
    if (is_shadowed(wording->directory, items[i].path))
      return false;
    g_string_append_printf(text, "\"%s\"\n", items[i].path);
  }
  g_string_append(text, ")\n");
  const char *path = arena_printf(arena, "%s/.ltod-inputs-%zu",
                                  wording->directory, wording->arguments.count);
  if (!g_file_set_contents_full(path, text->str, (gssize)text->len,
                                G_FILE_SET_CONTENTS_NONE, 0600, NULL))
    return false;
  list_push(arena, wording->arguments, path);
  return true;
}

static void add_item(struct wording *wording, const struct item *item) {
  struct arena *arena = wording->command->arena;
  bool is_mold = wording->linker == LINKER_MOLD;
  if (item->role >= ROLE_PLUGIN || (item->role == ROLE_MOLD_HINT && !is_mold) ||
      (item->role == ROLE_GROUP && (is_mold || wording->regroups)))
    return;
  // GNU ld links the first bitcode member of an archive that it searched for,
  // needed or not.
  if (item->kind == FILE_BITCODE_ARCHIVE && wording->linker == LINKER_BFD)
    list_push(arena, wording->arguments, item->path);
  else
    item_append_words(item, arena, &wording->arguments);
}

static void add_items(struct wording *wording) {
  const struct item *items = wording->command->items.at;
  size_t count = wording->command->items.count;
  for (size_t first = 0, end = 0; first < count; first = end) {
    while (end < count && fits_in_script(&items[end]))
      end++;
    end = MAX(end, first + 1);
    if (!add_script(wording, &items[first], end - first))
      for (size_t i = first; i < end; i++)
        add_item(wording, &items[i]);
  }
}

static void add_all(struct wording *wording) {
  const struct command *command = wording->command;
  struct arena *arena = command->arena;
  FOR_EACH (name, command->libcalls)
    list_push(arena, wording->arguments,
              arena_printf(arena, "--undefined=%s", *name));
  // mold and lld find a symbol in any archive, wherever that stands. The others
  // do so within a group, which in gold can hold no group and no --start-lib.
  wording->regroups = wording->linker != LINKER_MOLD && command->has_bitcode &&
                      !command_has(command, ROLE_START_LIB);
  if (wording->regroups)
    list_push(arena, wording->arguments, "--start-group");
  add_items(wording);
  FOR_EACH (path, command->dependent_paths)
    list_push(arena, wording->arguments, *path);
  if (wording->regroups)
    list_push(arena, wording->arguments, "--end-group");
}

text_list invoke_arguments(const struct command *command, enum linker linker) {
  struct wording wording = {command, linker};
  add_all(&wording);
  return wording.arguments;
}

int invoke_linker(const struct command *command, const struct choice *choice,
                  const char *plugin, text_list options, struct error *err) {
  struct arena *arena = command->arena;
  struct wording wording = {command, choice->linker};
  wording.uses_scripts =
      choice->linker == LINKER_MOLD && !command_has(command, ROLE_LISTS_INPUTS);
  list_push(arena, wording.arguments, "-plugin");
  list_push(arena, wording.arguments, plugin);
  FOR_EACH (option, options)
    list_push(arena, wording.arguments,
              arena_printf(arena, "-plugin-opt=%s", *option));
  add_all(&wording);
  return response_file_exec(choice->program, wording.arguments, arena, err);
}
