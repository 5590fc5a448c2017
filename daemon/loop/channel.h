// Frames over a socket, without blocking.
#pragma once

#include "common/wire/frame.h"

#include <uv.h>

struct channel;

struct channel_events {
  // The body is valid only during the call.
  void (*on_frame)(void *owner, const struct frame *frame);
  // Called once, when either end has closed. The channel is freed after it.
  void (*on_closed)(void *owner);
};

// Takes `fd`. A frame over `limit_bytes` closes the channel.
struct channel *channel_open(uv_loop_t *loop, int fd, size_t limit_bytes,
                             const struct channel_events *events, void *owner);
void channel_set_limit(struct channel *channel, size_t limit_bytes);

// A paused channel reads nothing more, not even that the other end has closed.
// It still delivers the frames that it has read.
void channel_set_paused(struct channel *channel, bool paused);

void channel_send(struct channel *channel, uint32_t type,
                  const struct schema *schema, const void *record);

// Drops what is still unsent. Safe to call twice.
void channel_close(struct channel *channel);
