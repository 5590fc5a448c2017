// Reads the input as a response file, and as a linker script.
#include "client/ld/invoke.h"
#include "client/ld/response_file.h"
#include "client/ld/script.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  g_autoptr(arena_t) arena = arena_new();
  text_list words = {0};
  struct command command;
  response_file_split(span_of(data, size), arena, &words);
  command_parse(&command, words, arena);
  for (enum linker linker = 0; linker < LINKER_COUNT; linker++)
    invoke_arguments(&command, linker);
  script_read(&command, "script", span_of(data, size), &words);
  return 0;
}
