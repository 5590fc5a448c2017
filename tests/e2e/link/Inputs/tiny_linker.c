// Compiles one bitcode file to an object through the public API alone.
#include <ltod/ltod.h>

#include <stdlib.h>

static int compile(struct ltod_link *link, const char *from, const char *to) {
  struct ltod_input *input = NULL;
  struct ltod_symbols table;
  if (ltod_link_option(link, "O3") || ltod_link_open_file(link, from, &input) ||
      ltod_link_symbols(link, input, &table))
    return 1;
  uint8_t *resolutions = calloc(table.count, 1);
  for (size_t i = 0; i < table.count; i++)
    if (!table.symbols[i].undefined)
      resolutions[i] = LTOD_PREVAILING | LTOD_VISIBLE;
  ltod_link_add(link, input, resolutions, table.count);
  free(resolutions);
  const struct ltod_object *objects = NULL;
  return ltod_link_run(link) || ltod_link_objects(link, &objects) != 1 ||
         ltod_link_save(link, &objects[0], to);
}

int main(int argc, char **argv) {
  struct ltod_link *link =
      argc == 3 ? ltod_link_new(argv[2], ltod_report_to_stderr, argv[0]) : NULL;
  int status = link ? compile(link, argv[1], argv[2]) : 1;
  ltod_link_free(link);
  return status;
}
