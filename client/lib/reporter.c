#include "client/lib/reporter.h"

#include <stdio.h>
#include <unistd.h>

#define ERASE_LINE "\r\033[K"

enum { QUIET_US = 2 * G_USEC_PER_SEC };

void ltod_report_to_stderr(void *program, enum ltod_severity severity,
                           const char *text) {
  static const char *const labels[] = {[LTOD_ERROR] = "error",
                                       [LTOD_WARNING] = "warning",
                                       [LTOD_NOTICE] = "warning",
                                       [LTOD_REMARK] = "remark"};
  if (severity == LTOD_RAW)
    fputs(text, stderr);
  else
    fprintf(stderr, "%s: %s: %s\n", (const char *)program, labels[severity],
            text);
}

void reporter_say(struct reporter *reporter, enum ltod_severity severity,
                  const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  reporter_hide_progress(reporter);
  reporter->report(reporter->context, severity, text);
}

enum ltod_status reporter_fail(struct reporter *reporter,
                               const struct error *err) {
  reporter_say(reporter, LTOD_ERROR, "%s", err->text);
  return LTOD_FAILED;
}

void reporter_show_progress(struct reporter *reporter,
                            const struct progress *progress) {
  if (g_get_monotonic_time() - reporter->start_us < QUIET_US ||
      !progress->total || !isatty(STDERR_FILENO) ||
      g_strcmp0(g_getenv("TERM"), "dumb") == 0)
    return;
  g_autoptr(GString) line = g_string_new(ERASE_LINE);
  g_string_append_printf(line, "ltod: %u of %u jobs done", progress->done,
                         progress->total);
  uint64_t seconds = (progress->remaining_ms + 999) / 1000;
  if (seconds)
    g_string_append_printf(line, ", about %u:%02u left",
                           (unsigned)(seconds / 60), (unsigned)(seconds % 60));
  fputs(line->str, stderr);
  reporter->line_shown = true;
}

void reporter_hide_progress(struct reporter *reporter) {
  if (reporter->line_shown)
    fputs(ERASE_LINE, stderr);
  reporter->line_shown = false;
}
