// Forked copies of the worker, which use idle cores to work ahead of it.
//
// A copy is mute, and only leaves results in the fragment store. A hit gives
// the same bytes as a miss, so a job's output depends neither on its copies nor
// on their fate.
#pragma once

#include "daemon/worker/run.h"

struct copies;

// A job has one set of copies at a time. Returns NULL if it can have none.
struct copies *copies_new(struct run *run);
void copies_free(struct copies *copies); // Waits for them. Accepts NULL.

unsigned copies_count(const struct copies *copies);

// Borrows idle cores, and returns for how many copies there are cores now, up
// to `wanted`.
unsigned copies_reserve(struct copies *copies, unsigned wanted);

// Starts a copy, and returns true in that.
bool copies_fork(struct copies *copies);

// Asks all copies to end at their next step.
void copies_dismiss(struct copies *copies);
void copies_wait(struct copies *copies);

// For a copy. The first ends it if it has been dismissed.
void copies_step(struct copies *copies);
G_NORETURN void copies_leave(void);
