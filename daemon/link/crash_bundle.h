// Fails a link whose job has crashed or run out of time.
#pragma once

#include "common/records/job.h"

struct link;

// Leaves a bundle of `job`, which the client hears of in the reason.
void link_fail_with_bundle(struct link *link, const struct job *job,
                           const char *reason);
