// What the daemon and ltod-farm say to each other. The daemon sends the
// settings once, then any number of requests. Each gets one final reply,
// in any order.
#pragma once

#include "common/records/job.h"

enum farm_message {
  FARM_SETTINGS = 160,
  FARM_REQUEST,
  FARM_REPLY,
};

#define INSTALL_FARM "lib/ltod/ltod-farm"

// The second is the daemon's worker program, which an upgrade cannot change.
enum { FARM_SOCKET_FD = 3, FARM_WORKER_FD };

// They cross the socket because a command line would show the secrets.
struct farm_settings {
  LIST(const char *) assignments;
};

enum farm_verb {
  FARM_LOOK_UP, // Asks the action cache.
  FARM_EXECUTE,
  FARM_PUBLISH, // Offers the action cache the result that the store holds.
  FARM_CANCEL,  // Ends an earlier request. Neither needs a reply.
};

struct farm_request {
  uint64_t id;
  enum farm_verb verb;
  struct span job;
  // The farm groups actions by these.
  const char *link_id;
  const char *build_id;
  // For a look-up that misses: the daemon would like to try the module cache,
  bool seeks_manifest;
  // but only if what that makes can still reach the action cache.
  bool must_share;
};

enum farm_answer {
  // `result` is as from a local worker, and the store has the object.
  FARM_ANSWERED,
  FARM_MISSED,
  // The farm is well, but a local worker must do the job: the farm only caches,
  // or LLVM has errors to report. Or it has not kept what was published.
  FARM_DECLINED,
  FARM_REFUSED, // We may not execute actions, though we may read results.
  FARM_FAILED,  // This job went wrong, in spite of retries.
  FARM_DOWN,    // Any other job would too.
  FARM_PUBLISHED,
  FARM_STARTED, // Not final: the action has left the farm's queue.
};

struct farm_reply {
  uint64_t id;
  enum farm_answer answer;
  const char *reason;
  struct job_result result;
  bool executed; // Rather than found in the action cache.
  uint64_t sent_bytes;
  uint64_t received_bytes;
  bool has_manifest; // The store has the one that was sought.
};

extern const struct schema farm_settings_schema, farm_request_schema,
    farm_reply_schema;
