// A worker on a farm, which has no daemon. daemon/action/action_output.h
// describes its directory. It takes the same path as a local one, with every
// lookup missing.
#pragma once

#include "daemon/worker/runtime/run.h"

// Gives the process the descriptors that a daemon would have. The job's file
// stands in for the socket, so there is one job and no core to borrow.
int action_enter(struct error *err);

// Writes the result and ends the process. It fails only if the machine is at
// fault, since a farm keeps no result of a failed action.
G_NORETURN void action_leave(struct run *run);
