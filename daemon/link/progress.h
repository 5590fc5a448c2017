// Tells how far a link is, and estimates the rest.
#pragma once

#include "common/wire/messages.h"

struct link;

struct progress link_progress(const struct link *link);

// Tells the client how far the link is. Unless `always`, only of a change.
void link_send_progress(struct link *link, bool always);
