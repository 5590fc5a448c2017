// The links and jobs of a daemon, as `ltod top` shows them.
#pragma once

#include "common/wire/messages.h"

struct link_view {
  const char *output;
  const char *directory;
  uint64_t elapsed_us;
  uint64_t remaining_us; // An estimate.
  uint32_t done;
  uint32_t total;
  uint32_t running;
  uint32_t queued;
};

struct job_view {
  const char *output; // Of a link that waits for it.
  const char *module;
  uint64_t expected_us; // 0 if there is no estimate.
  // Once it runs:
  uint32_t pid;
  uint64_t elapsed_us;
  uint64_t memory_bytes;
  const char *stage;
  const char *pass;
  const char *function; // Demangled.
  uint64_t function_us; // How long it has been at that function, or stage.
  bool remote;          // It is a farm's, so only its time is known.
};

// The answer to QUERY_ACTIVITY.
struct overview {
  struct status status;
  LIST(struct link_view) links;
  LIST(struct job_view) jobs;
  LIST(struct job_view) queue; // The first few of each link.
};

extern const struct schema overview_schema;
