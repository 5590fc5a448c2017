#include "client/cli/text.h"

void text_line(FILE *out, const char *format, ...) {
  va_list args;
  va_start(args, format);
  g_autofree char *raw = g_strdup_vprintf(format, args);
  va_end(args);
  g_autofree char *line = words_printable(raw);
  fprintf(out, "%s\n", g_strchomp(line));
}
