// The linkers list every file that they read as a dependency of the output.
// Ours are temporary or may be evicted, and a build would then link for ever.
#include "client/plugin/plugin.h"

#include "common/base/io.h"

#define DESCRIPTORS "/proc/self/fd/"
#define SEPARATORS " \\\n"
#define WORD_ENDS " :\n"

static int compare_paths(const void *a, const void *b) {
  return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static int compare_start(const void *text, const void *entry) {
  const char *path = *(const char *const *)entry;
  size_t size = strlen(path);
  return strncmp(text, path, size)
             ?: !strchr(WORD_ENDS, ((const char *)text)[size]);
}

// The length of our file's path at the start of `text`, or 0. The linkers do
// not escape spaces, so the text cannot be split into words first.
static size_t measure_ours(const GPtrArray *paths, const char *text) {
  const char *const *path =
      bsearch(text, paths->pdata, paths->len, sizeof *path, compare_start);
  if (path)
    return strlen(*path);
  return strncmp(text, DESCRIPTORS, strlen(DESCRIPTORS)) == 0
             ? strcspn(text, WORD_ENDS)
             : 0;
}

// A path is a prerequisite, and then the target of an empty rule.
static void copy_without(const GPtrArray *paths, const char *text,
                         GString *out) {
  while (*text) {
    size_t blanks = strspn(text, SEPARATORS);
    size_t ours = measure_ours(paths, text + blanks);
    size_t size = blanks + (ours ?: strcspn(text + blanks, SEPARATORS));
    if (!ours)
      g_string_append_len(out, text, (gssize)size);
    text += size + (ours && text[size] == ':');
  }
}

int dependencies_prune(const struct plugin *plugin, struct error *err) {
  const char *file = plugin->config.dependency_file;
  g_autofree char *text = NULL;
  // A link that failed has not written it.
  if (!g_file_test(file, G_FILE_TEST_IS_REGULAR) ||
      !g_file_get_contents(file, &text, NULL, NULL))
    return 0;
  g_autoptr(GPtrArray) paths = g_ptr_array_sized_new(1);
  FOR_EACH (path, plugin->added_paths)
    g_ptr_array_add(paths, (char *)*path);
  FOR_EACH (path, plugin->config.scripts)
    g_ptr_array_add(paths, (char *)*path);
  g_ptr_array_sort(paths, compare_paths);
  g_autoptr(GString) pruned = g_string_new(NULL);
  copy_without(paths, text, pruned);
  return io_write_file(file, span_of(pruned->str, pruned->len), err);
}
