// Reads any bytes as a config file.
#include "common/settings/settings.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  g_autoptr(arena_t) arena = arena_new();
  struct settings settings;
  struct error err;
  settings_init(&settings, arena);
  settings_parse(&settings, "/config", span_of(data, size), &err);
  return 0;
}
