// Tells the history what became of a link outside the daemon. No link depends
// on that, so a failure is silent.
#include "client/lib/link.h"

static void send_report(struct ltod_link *link, struct link_report report) {
  struct error ignored;
  // A private daemon keeps no history.
  if (link->connection.is_private || link->connection.is_useless ||
      connection_establish(&link->connection, &ignored) < 0)
    return;
  g_autofree char *directory = g_get_current_dir();
  report.output = link->output;
  report.directory = directory;
  report.elapsed_us =
      (uint64_t)(g_get_monotonic_time() - link->reporter.start_us);
  frame_send(link->connection.fd, MESSAGE_REPORT, &link_report_schema, &report,
             &ignored);
}

void link_report_fallback(struct ltod_link *link, const char *reason) {
  if (link->has_fallen_back || link->has_finished)
    return;
  link->has_fallen_back = true;
  send_report(link, (struct link_report){.fallback = reason,
                                         .will_report =
                                             link->flags & LTOD_WILL_FINISH});
}

void link_report_repeat(struct ltod_link *link) {
  send_report(link, (struct link_report){0});
}

void ltod_link_finish(struct ltod_link *link, const char *error) {
  if (link->has_finished)
    return;
  link->has_finished = true;
  // A link without bitcode is not one of ours, and starts no daemon.
  if (link->connection.is_welcome || (error && link->opened.count))
    send_report(link, (struct link_report){.error = error && !*error
                                                        ? "the link failed"
                                                        : error});
}
