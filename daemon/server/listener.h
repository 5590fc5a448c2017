// The daemon's hold on ltod-gateway, which listens on the network for it.
#pragma once

#include "common/settings/settings.h"

#include <uv.h>

struct listener {
  uv_process_t process;
  bool running;
  bool failed; // It ended by itself, and has printed the reason.
  void (*on_ended)(void *owner);
  void *owner;
};

// Fails unless there are a certificate and tokens, and workers can be confined.
int listener_check(const struct settings *settings, struct error *err);

// The caller sets `on_ended` and `owner` first.
int listener_start(struct listener *listener, uv_loop_t *loop,
                   const struct settings *settings, struct error *err);

// Drops all thin clients. Accepts a listener that has not been started.
void listener_stop(struct listener *listener);
