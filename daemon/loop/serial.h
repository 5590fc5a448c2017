// Background work that must be done one piece at a time, in order.
#pragma once

#include "daemon/loop/background.h"

#include <glib.h>

// Like background(), but after all that was pushed to `queue` before. `work`
// may be NULL, to wait for that, and so may `then`.
void serial_push(uv_loop_t *loop, GQueue *queue, background_fn *work,
                 background_fn *then, void *context);
