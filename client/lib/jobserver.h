// Takes part in the jobserver of make or ninja. A link has one slot of its own,
// and one more for each token that it holds.
#pragma once

#include "common/base/span.h"

struct jobserver;

// Returns NULL unless `makeflags`, which may be NULL, names a usable jobserver.
struct jobserver *jobserver_open(const char *makeflags);

// Returns every token. So does the death of the process. Accepts NULL.
void jobserver_close(struct jobserver *jobserver);

// Readable when a token may be free.
int jobserver_fd(const struct jobserver *jobserver);

uint32_t jobserver_slots(const struct jobserver *jobserver);

// Takes free tokens up to `slots`, without waiting. Returns false if no more
// will ever come.
bool jobserver_grow(struct jobserver *jobserver, uint32_t slots);

// Returns the tokens beyond `slots`.
void jobserver_shrink(struct jobserver *jobserver, uint32_t slots);
