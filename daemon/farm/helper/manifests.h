// The module cache across machines. An action's key changes with every module
// that it imports from, so the action cache also has an entry for each job's
// shape, which names the output of the last such job. With that output's
// manifest and object, a machine that has never linked the program can skip the
// import.
//
// Only clients can write such an entry, and none is ever needed: each of these
// calls does what it can, and reports no failure.
#pragma once

#include "common/records/job.h"
#include "daemon/farm/helper/farm.h"

// Returns whether the store has a manifest for the job, by now.
bool manifest_fetch(struct farm *farm, struct rpc_context *rpc,
                    const struct job *job);

// `output` is the job's, and the farm has it.
void manifest_publish(struct farm *farm, struct rpc_context *rpc,
                      const struct job *job, const struct content *output);
