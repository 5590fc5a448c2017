#include "common/base/display.h"

#include <stdlib.h>

// From the C++ ABI, whose header is C++.
char *__cxa_demangle(const char *symbol, char *buffer, size_t *size,
                     int *status);

struct amount display_time(uint64_t us) {
  struct amount amount;
  unsigned long long seconds = us / G_USEC_PER_SEC;
  if (!seconds)
    g_snprintf(amount.text, sizeof amount.text, "%.*f ms", us && us < 9950,
               (double)us / 1e3);
  else if (seconds < 60)
    g_snprintf(amount.text, sizeof amount.text, "%.1f s", (double)us / 1e6);
  else if (seconds < 3600)
    g_snprintf(amount.text, sizeof amount.text, "%llu min %llu s", seconds / 60,
               seconds % 60);
  else
    g_snprintf(amount.text, sizeof amount.text, "%llu h %llu min",
               seconds / 3600, seconds / 60 % 60);
  return amount;
}

struct amount display_bytes(uint64_t bytes) {
  struct amount amount;
  g_autofree char *text = g_format_size_full(bytes, G_FORMAT_SIZE_IEC_UNITS);
  // GLib puts a no-break space before the unit, which upsets column widths.
  g_autofree char *plain = g_str_to_ascii(text, "C");
  g_strlcpy(amount.text, g_strdelimit(plain, "?", ' '), sizeof amount.text);
  return amount;
}

const char *display_symbol(struct arena *arena, const char *symbol) {
  const char *suffix = strstr(symbol, ".llvm.");
  const char *bare =
      arena_text(arena, span_of(symbol, suffix ? (size_t)(suffix - symbol)
                                               : strlen(symbol)));
  // Without the prefix, a function named `i` would be taken for a type.
  char *readable = g_str_has_prefix(bare, "_Z")
                       ? __cxa_demangle(bare, NULL, NULL, NULL)
                       : NULL;
  const char *name = readable ? arena_printf(arena, "%s", readable) : bare;
  free(readable);
  return name;
}

char *display_printable(const char *text) {
  GString *out = g_string_new(NULL);
  while (*text) {
    gunichar character = g_utf8_get_char_validated(text, -1);
    if (g_unichar_validate(character) && g_unichar_isprint(character)) {
      g_string_append_unichar(out, character);
      text = g_utf8_next_char(text);
    } else {
      g_string_append_printf(out, "\\x%02x", (unsigned char)*text++);
    }
  }
  return g_string_free(out, false);
}

void display_line(FILE *out, const char *format, ...) {
  va_list args;
  va_start(args, format);
  g_autofree char *raw = g_strdup_vprintf(format, args);
  va_end(args);
  g_autofree char *line = display_printable(raw);
  fprintf(out, "%s\n", g_strchomp(line));
}
