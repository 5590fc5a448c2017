// Reads the input as a response file and as a linker script.
#include "client/ld/invoke.h"
#include "client/ld/script.h"
#include "common/formats/response_file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  g_autoptr(arena_t) arena = arena_new();
  text_list words = {0};
  struct command command;
  response_file_split(span_of(data, size), arena, &words);
  command_parse(&command, words, arena);
  invoke_arguments(&command);
  script_read(&command, span_of(data, size), &words);
  return 0;
}
