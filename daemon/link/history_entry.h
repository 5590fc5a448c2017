// Writes down what a link did, in the background after its reply.
#pragma once

#include "common/wire/messages.h"

struct link;

// Only for the history's thread.
struct history_entry {
  uint64_t id;
  bool counted_as_failed;
};

// Adds a finished link to the counters and the history.
void history_entry_write(void *link);

// Corrects that entry by what the client has reported since.
void history_entry_amend(struct link *link, const struct link_report *report);
