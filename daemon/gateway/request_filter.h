// What may pass between a thin client and the daemon. The daemon trusts whoever
// reaches its socket, so every limit on a thin client's messages is here.
#pragma once

#include "common/wire/messages.h"

// Returns the frame to give the daemon, which is empty for one that is dropped.
// Returns NULL if a thin client may not send it.
GBytes *request_filter(const struct frame *frame, struct error *err);
