// Forks of the worker, which use idle cores to work ahead of it.
//
// A fork is mute, and only leaves results in the fragment store. A hit gives
// the same bytes as a miss, so a job's output depends neither on its forks nor
// on their fate.
#pragma once

#include "daemon/worker/runtime/run.h"

struct forks;

// A job has one set of forks at a time. Returns NULL if it can have none.
struct forks *forks_new(struct run *run);
void forks_free(struct forks *forks); // Waits for them. Accepts NULL.

unsigned forks_count(const struct forks *forks);

// Borrows idle cores, and returns for how many forks there are cores now, up
// to `wanted`.
unsigned forks_reserve(struct forks *forks, unsigned wanted);

// Starts a fork, and returns true in that.
bool forks_start(struct forks *forks);

// Asks all forks to end at their next step.
void forks_dismiss(struct forks *forks);
void forks_wait(struct forks *forks);

// For a fork. The first ends it if it has been dismissed.
void forks_step(struct forks *forks);
G_NORETURN void forks_leave(void);
