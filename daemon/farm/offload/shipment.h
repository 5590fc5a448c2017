// For the two files of the offload: shipment.c takes one job from its look-up
// to its result, and offload.c decides what concerns all of a link's jobs.
#pragma once

#include "daemon/farm/offload/offload.h"
#include "daemon/farm/offload/window.h"

enum mode { MODE_EXECUTE, MODE_CACHE, MODE_READ_ONLY };

struct offload {
  struct agents *agents;
  struct agent *agent; // NULL until the first job.
  const struct settings *settings;
  enum mode mode;
  bool all_remote; // The link wants no backend to be compiled here.
  struct group *group;
  struct farm_counts *counts;
  offload_trouble_fn *on_trouble; // NULL once it has been called.
  uv_timer_t tick;
  struct window window;
  GQueue shipments;   // All, the oldest first.
  GSequence *waiting; // Those that either side may take, the longest first.
  GSequence *rivals;  // Those on the farm that may be quicker here, likewise.
  uint32_t executing; // On the farm.
  uint32_t local;     // With the scheduler.
  uint32_t failures;
  bool heard;
  bool given_up;
};

// One job. It can be with the farm and with the scheduler at once.
struct shipment {
  struct offload *offload;
  GList in_all;
  const struct job *job;
  struct cost cost;
  job_done_fn *done;
  void *context;
  GSequenceIter *queued; // Among the waiting or the rivals.
  struct ticket *local;
  uint64_t request; // The agent's ticket, or 0.
  enum farm_verb verb;
  int64_t asked_us;
  int64_t started_us; // On the farm, or 0.
  bool probed;        // A local worker has been asked to try the Module rung.
  bool overdue;       // A local core has taken it because the farm is late.
  bool missed;        // The action cache lacks the job, as far as we know.
  // A local result, while it is being published.
  struct arena *arena;
  struct job_result result;
  struct job_trace trace;
};

// The job starts on its way, and joins the offload's list.
void shipment_start(struct shipment *shipment);
// These two free the shipment. The first calls its `done`, which may close the
// offload.
void shipment_complete(struct shipment *shipment,
                       const struct job_result *result,
                       const struct job_trace *trace);
void shipment_drop(struct shipment *shipment);

// Puts it among the waiting or the rivals.
void shipment_queue(struct shipment *shipment, GSequence *queue);
void shipment_ask(struct shipment *shipment, enum farm_verb verb);
// Has a local worker do the job too, unless one is at it.
void shipment_run_locally(struct shipment *shipment);
// Takes the job back from the farm, and runs it locally.
void shipment_recall(struct shipment *shipment);

// Starts the link's use of the farm, if this is the first.
struct agent *offload_agent(struct offload *offload);
bool offload_is_closed(const struct offload *offload);
// Gives waiting jobs to whoever has room.
void offload_deal(struct offload *offload);
// Gives idle cores the jobs that the farm is late with.
void offload_race(struct offload *offload);
// These two tell the link of the farm's trouble, which may close the offload.
void offload_report(struct offload *offload, const char *reason);
void offload_count_failure(struct offload *offload,
                           const struct farm_reply *reply);
