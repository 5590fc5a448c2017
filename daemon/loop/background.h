// Moves work that would block the loop to libuv's threads.
#pragma once

#include <uv.h>

typedef void background_fn(void *context);

// Runs `work` in another thread, and then `then` in the loop.
void background(uv_loop_t *loop, background_fn *work, background_fn *then,
                void *context);
