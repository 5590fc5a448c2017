#include "client/ld/invoke.h"

#include "common/formats/response_file.h"
#include "client/lib/cleanup.h"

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
  text_list scripts;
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
  struct cleanup cleanup;
  struct error ignored;
  if (wording->directory)
    return true;
  wording->directory =
      cleanup_directory(&cleanup, wording->command->arena, &ignored);
  // The directory must last until the linker, which we become, has ended.
  wording->uses_scripts =
      wording->directory && fcntl(cleanup.fd, F_SETFD, 0) == 0;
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
  list_push(arena, wording->scripts, path);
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
  else if (item->spelling)
    list_push(arena, wording->arguments, item->spelling);
  else
    item_append_words(item, arena, &wording->arguments);
}

static void add_items(struct wording *wording, size_t start, size_t stop) {
  const struct item *items = wording->command->items.at;
  for (size_t first = start, end = start; first < stop; first = end) {
    while (end < stop && fits_in_script(&items[end]))
      end++;
    end = MAX(end, first + 1);
    if (!add_script(wording, &items[first], end - first))
      for (size_t i = first; i < end; i++)
        add_item(wording, &items[i]);
  }
}

// crtend.o ends the unwind tables, so no archive member may come after it.
// Returns its position if only objects follow, or else the number of items.
static size_t find_end_files(const struct command *command) {
  for (size_t i = command->items.count; i > 0; i--) {
    const struct item *item = &command->items.at[i - 1];
    if (item->role != ROLE_INPUT || item->kind != FILE_OBJECT)
      break;
    g_autofree char *name = g_path_get_basename(item->path);
    if (g_str_has_prefix(name, "crtend") ||
        g_str_has_prefix(name, "clang_rt.crtend"))
      return i - 1;
  }
  return command->items.count;
}

static void add_preamble(struct wording *wording) {
  const struct command *command = wording->command;
  struct arena *arena = command->arena;
  if (command->handover.emulation && !command->has[ROLE_EMULATION]) {
    list_push(arena, wording->arguments, "-m");
    list_push(arena, wording->arguments, command->handover.emulation);
  }
  FOR_EACH (name, command->libcalls)
    list_push(arena, wording->arguments,
              arena_printf(arena, "--undefined=%s", *name));
  // mold warns of each listed symbol that LTO has removed.
  if (wording->linker == LINKER_MOLD && command->has_bitcode &&
      (command->version_patterns.count || command->has[ROLE_DYNAMIC_LIST] ||
       command->has[ROLE_EXPORT_SYMBOL]))
    list_push(arena, wording->arguments, "--undefined-version");
}

text_list invoke_arguments(struct command *command, enum linker linker) {
  struct arena *arena = command->arena;
  struct wording wording = {command, linker};
  // mold and lld find a symbol in any archive, wherever that stands. The others
  // do so within a group, which in gold can hold no group and no --start-lib.
  wording.regroups = linker != LINKER_MOLD && command->has_bitcode &&
                     !command->has[ROLE_START_LIB];
  // Only the plugin can take the scripts out of a dependency file again.
  wording.uses_scripts =
      linker == LINKER_MOLD && !command->has[ROLE_PACKS_INPUTS] &&
      (command->has_bitcode || !command->has[ROLE_DEPENDENCY_FILE]);
  size_t end = find_end_files(command);
  add_preamble(&wording);
  if (wording.regroups)
    list_push(arena, wording.arguments, "--start-group");
  add_items(&wording, 0, end);
  FOR_EACH (path, command->dependent_paths)
    list_push(arena, wording.arguments, *path);
  if (wording.regroups)
    list_push(arena, wording.arguments, "--end-group");
  add_items(&wording, end, command->items.count);
  command->handover.scripts = wording.scripts;
  return wording.arguments;
}

text_list invoke_options(const struct command *command, enum linker linker) {
  struct wording wording = {command, linker, .regroups = true};
  // What names no file may be the value of an option that we do not know.
  FOR_EACH (item, command->items)
    if (item->kind == FILE_OTHER && item->role != ROLE_START_LIB &&
        item->role != ROLE_END_LIB)
      add_item(&wording, item);
  return wording.arguments;
}

int invoke_linker(const char *program, const char *plugin, text_list options,
                  text_list arguments, struct arena *arena, struct error *err) {
  text_list all = {0};
  list_push(arena, all, "-plugin");
  list_push(arena, all, plugin);
  FOR_EACH (option, options)
    list_push(arena, all, arena_printf(arena, "-plugin-opt=%s", *option));
  FOR_EACH (argument, arguments)
    list_push(arena, all, *argument);
  return response_file_exec(program, all, arena, err);
}
