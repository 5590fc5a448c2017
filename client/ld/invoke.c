#include "client/ld/invoke.h"

#include "client/ld/target.h"
#include "client/lib/cleanup.h"

#include <fcntl.h>
#include <sys/utsname.h>

// mold compares each argument with every option that it has, which can take
// longer than linking an input. So long runs of inputs go into linker scripts.
enum { SHORTEST_RUN = 8 };

struct wording {
  const struct command *command;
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
  if (item->role >= ROLE_PLUGIN)
    return;
  // GNU ld links the first bitcode member of an archive that it searched for,
  // needed or not.
  if (item->kind == FILE_BITCODE_ARCHIVE &&
      wording->command->config.linker == LINKER_BFD)
    list_push(arena, wording->arguments, item->path);
  else
    item_append_words(item, arena, &wording->arguments);
}

static void add_items(struct wording *wording) {
  size_t stop = wording->command->items.count;
  const struct item *items = wording->command->items.at;
  for (size_t first = 0, end = 0; first < stop; first = end) {
    while (end < stop && fits_in_script(&items[end]))
      end++;
    end = MAX(end, first + 1);
    if (!add_script(wording, &items[first], end - first))
      for (size_t i = first; i < end; i++)
        add_item(wording, &items[i]);
  }
}

text_list invoke_arguments(struct command *command) {
  bool is_mold = command->config.linker == LINKER_MOLD;
  // Only the plugin can take the scripts out of a dependency file again.
  struct wording wording = {command, is_mold &&
                                         !command->has[ROLE_PACKS_INPUTS] &&
                                         (command->has_bitcode ||
                                          !command->has[ROLE_DEPENDENCY_FILE])};
  // mold warns of each listed symbol that LTO has removed.
  if (is_mold && command->has_bitcode && command->has[ROLE_LISTS_SYMBOLS])
    list_push(command->arena, wording.arguments, "--undefined-version");
  add_items(&wording);
  command->config.scripts = wording.scripts;
  return wording.arguments;
}

const char *invoke_find_program(const char *name, struct arena *arena) {
  g_autofree char *path = g_find_program_in_path(name);
  if (!path)
    path = g_find_program_in_path(arena_printf(arena, "/usr/bin/%s", name));
  return path ? arena_text(arena, span_of_text(path)) : NULL;
}

// The GNU linkers are built for one target, and for another have its prefix.
const char *invoke_program_name(enum linker linker, const char *emulation,
                                struct arena *arena) {
  if (linker == LINKER_MOLD)
    return "mold";
  struct utsname host;
  uname(&host);
  const struct target *target = target_of_emulation(emulation);
  bool is_cross = target && strcmp(host.machine, target->host) != 0;
  return arena_printf(arena, "%sld.%s", is_cross ? target->prefix : "",
                      linker == LINKER_GOLD ? "gold" : "bfd");
}
