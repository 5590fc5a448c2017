// The contents of a MESSAGE_OUTPUT, which are in the message or in the store.
#pragma once

#include "common/wire/messages.h"

// Returns NULL on failure.
GBytes *output_read(const struct output *output, struct error *err);

// Whether an earlier link has left a file with these very contents. Such a file
// is given a new time stamp, as if it had been written again.
bool output_renew(const struct output *output);
