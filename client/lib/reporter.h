// Passes a link's messages to its user, and draws its progress on a terminal.
#pragma once

#include "common/wire/messages.h"

#include <ltod/ltod.h>

struct reporter {
  ltod_report_fn *report;
  void *context;
  int64_t start_us;
  bool line_shown;
};

void reporter_say(struct reporter *reporter, enum ltod_severity severity,
                  const char *format, ...) G_GNUC_PRINTF(3, 4);

// Reports `err`, and returns LTOD_FAILED.
enum ltod_status reporter_fail(struct reporter *reporter,
                               const struct error *err);

// Draws nothing early in a link, or unless standard error is a terminal.
void reporter_show_progress(struct reporter *reporter,
                            const struct progress *progress);
void reporter_hide_progress(struct reporter *reporter);
