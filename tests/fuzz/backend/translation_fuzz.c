// Reads any text as the answer of clang's driver, and translates it.
#include "client/backend/driver.h"
#include "client/backend/translation.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  g_autoptr(arena_t) arena = arena_new();
  struct error err;
  struct driver_answer answer;
  struct translation translation;
  const char *text = arena_text(arena, span_of(data, size));
  if (driver_parse(text, arena, &answer, &err) == 0 &&
      translation_make(answer.arguments, arena, &translation, &err) == 0 &&
      !(translation.input && translation.index && translation.output))
    abort();
  return 0;
}
