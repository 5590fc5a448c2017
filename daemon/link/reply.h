// What a link's client is sent: diagnostics, files, and the outcome.
#pragma once

#include "common/wire/messages.h"

struct link;

// These do nothing once the link has finished.
void link_send(struct link *link, uint32_t type, const struct schema *schema,
               const void *record);
void link_send_diagnostics(struct link *link,
                           const struct diagnostic *diagnostics, size_t count);
void link_fail(struct link *link, enum outcome outcome, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

// The last stage of a link, and of a scan.
void reply_with_objects(struct link *link);
void reply_with_symbols(struct link *link);
