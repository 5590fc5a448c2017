// Where one job runs: takes it from its look-up to its result, through the
// farm, the scheduler or both. offload.c decides whose turn it is.
#pragma once

#include "common/records/counters.h"
#include "daemon/farm/farm_client.h"
#include "daemon/offload/action_limit.h"
#include "daemon/sched/sched.h"

enum mode { MODE_EXECUTE, MODE_CACHE, MODE_READ_ONLY };

// What the jobs of one link share.
struct offload {
  struct farm_clients *clients;
  struct farm_client *client; // NULL until the first job.
  const struct settings *settings;
  char *link_id;   // A UUID.
  enum mode mode;  // It drops when the farm refuses what it asks for.
  bool all_remote; // The link wants no backend to be compiled here.
  struct group *group;
  struct farm_counts *counts;
  // NULL once it has been called.
  void (*on_trouble)(void *owner, const char *reason);
  // A job has joined a queue, or has left room for another.
  void (*on_change)(struct offload *offload, bool core_freed);
  uv_timer_t tick;
  struct action_limit limit;
  GQueue placements;  // All, the oldest first.
  GSequence *waiting; // Those that either side may take, the longest first.
  GSequence *racing;  // Those on the farm that may be quicker here, likewise.
  uint32_t executing; // On the farm.
  uint32_t local;     // With the scheduler.
  uint32_t failures;
  bool heard;
  bool given_up;
};

// One job. It can be with the farm and with the scheduler at once.
struct placement {
  struct offload *offload;
  GList in_all;
  const struct job *job;
  struct cost cost;
  job_done_fn *done;
  void *context;
  GSequenceIter *queued; // Among the waiting or the racing.
  struct ticket *local;
  uint64_t request; // The client's id, or 0.
  enum farm_verb verb;
  int64_t asked_us;
  int64_t started_us; // On the farm, or 0.
  bool probed;        // A local worker has been asked to try the module cache.
  bool overdue;       // A local core has taken it because the farm is late.
  bool missed;        // The action cache lacks the job, as far as we know.
  // A local result, while it is being published.
  struct arena *arena;
  struct job_result result;
  struct job_trace trace;
};

// The job starts on its way, and joins the offload's list.
void placement_start(struct placement *placement);
// These two free the placement. The first calls its `done`, which may close the
// offload.
void placement_complete(struct placement *placement,
                        const struct job_result *result,
                        const struct job_trace *trace);
void placement_drop(struct placement *placement);

// Puts it among the waiting or the racing.
void placement_queue(struct placement *placement, GSequence *queue);
void placement_send(struct placement *placement, enum farm_verb verb);
// Has a local worker do the job too, unless one is at it.
void placement_run_locally(struct placement *placement);

bool offload_is_closed(const struct offload *offload);
