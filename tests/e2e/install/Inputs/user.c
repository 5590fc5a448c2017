// A user of the installed client library: it lists the symbols of a file.
#include <ltod/ltod.h>

#include <stdio.h>

int main(int count, char **words) {
  struct ltod_link *link = ltod_link_new("none", ltod_report_to_stderr, "user");
  struct ltod_input *input = NULL;
  struct ltod_symbols found;
  if (count != 2 || !link || ltod_link_open_file(link, words[1], &input) ||
      ltod_link_symbols(link, input, &found))
    return 1;
  for (size_t i = 0; i < found.count; i++)
    puts(found.symbols[i].name);
  ltod_link_free(link);
  return 0;
}
