// Reads the input as a response file, a linker script and a version script.
#include "client/ld/invoke.h"
#include "common/formats/response_file.h"
#include "client/ld/script.h"
#include "client/ld/versions.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  g_autoptr(arena_t) arena = arena_new();
  text_list words = {0};
  struct command command;
  response_file_split(span_of(data, size), arena, &words);
  command_parse(&command, words, arena);
  for (enum linker linker = 0; linker < LINKER_COUNT; linker++)
    invoke_arguments(&command, linker);
  script_read(&command, "script", span_of(data, size), &words);
  versions_read(&command, &(struct lexer){arena, span_of(data, size)});
  versions_review(&command);
  return 0;
}
