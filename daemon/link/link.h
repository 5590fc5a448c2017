// One request of a client, from its arrival until the connection closes.
//
//   link.c       reads the request, and ends the link
//   steps.c      the steps: Link rung, plan, objects, reply
//   objects.c    gets each object from the store or from a job
//   receipt.c    sums up an object's entry
//   jobs.c       runs a job for the link, and reports its failure
//   supply.c     fetches blobs and files from the client
//   reply.c      sends diagnostics, files and the outcome
//   progress.c   estimates what is left
//   watch.c      looks at running jobs: slow ones, the time limit, `ltod top`
//   wreck.c      leaves a bundle of a job that crashed or ran out of time
//   chronicle.c  writes the counters and the history
#pragma once

#include "daemon/history/ledger.h"
#include "daemon/link/receipt.h"
#include "daemon/loop/serial.h"
#include "daemon/offload/offload.h"
#include "daemon/sched/sched.h"
#include "daemon/store/manager.h"
#include "proto/base/settings.h"

// What the daemon lends to its links.
struct services {
  uv_loop_t *loop;
  struct store store;
  struct store_manager *store_manager;
  struct costs *costs;
  struct worker_program program;
  struct sched sched;
  struct farm_clients farms;
  struct settings link_defaults;
  GQueue links;  // Those that have not finished.
  GQueue writes; // To the history, for serial_push.
  uint64_t history_limit_bytes;
  bool is_private;
};

// One object that the link needs.
struct item {
  struct link *link;
  struct planned planned;
  struct digest key; // Where it is expected; files that it read change this.
  bool ready;
  uint32_t runs;
  const struct job *job; // If it has run.
  struct cost estimate;
  // Once it is ready:
  struct receipt receipt;
  struct job_result result; // Of the last job, or only a rung.
  struct job_trace trace;
};

struct supply {
  GHashTable *blobs; // Asked for, and not yet received.
  GHashTable *names; // Asked for. The value is the file once it is known.
  LIST(struct file) files;
  size_t outstanding; // Blobs and names that are not ready yet.
  size_t storing;     // Blobs that have come, but are not in the store yet.
  GQueue waiters;
};

struct link {
  struct services *services;
  struct channel *client; // NULL once it has gone.
  struct arena *arena;
  struct link_request request;
  struct settings settings;
  struct group group;
  struct offload *offload; // NULL until a job may go to a farm.
  struct farm_counts farm;
  struct counters counters; // Only those that its items do not show.
  struct supply supply;
  LIST(struct digest) pins;
  bool is_scan;
  bool finished; // The reply has been sent, or nobody waits for it.
  int64_t started_us;
  int64_t ended_us;
  const char *failure;
  bool awaits_report;
  // Only for the history's thread.
  uint64_t record_id;
  bool counted_as_failed;
  struct watch *watch;

  struct job plan_job;
  uint32_t plans; // How often it has run.
  struct job_result plan_result;
  struct job_trace plan_trace;
  struct product plan_product;
  struct plan stored_plan; // What the Link rung had.

  LIST(struct item *) items; // In task order.
  size_t pending;            // Items that are being looked up or made.
  struct progress progress;  // As last sent.
};

// Starts on a MESSAGE_LINK or MESSAGE_SCAN. The caller must release the link.
struct link *link_start(struct services *services, struct channel *client,
                        const char *peer, const struct frame *frame);

// Takes the client's later messages. Fails on one that does not belong.
int link_receive(struct link *link, const struct frame *frame,
                 struct error *err);

// Takes a MESSAGE_REPORT. Without a `link` it makes one that has ended, which
// the caller must release. Returns the link, or NULL for a malformed report.
struct link *link_report(struct link *link, struct services *services,
                         const struct frame *frame);

// Cancels the link if it still runs, and unpins its objects.
void link_release(struct link *link);

struct progress link_progress(const struct link *link);

// Tells the client how far the link is. Unless `always`, only of a change.
void link_send_progress(struct link *link, bool always);

// The rest is for the files of this folder.

// Like background(), but keeps the link alive. `then` runs even if the link has
// finished meanwhile.
void link_background(struct link *link, background_fn *work,
                     background_fn *then, void *context);

void link_unref(void *link);
void link_pin(struct link *link, const struct digest *key);
void link_send(struct link *link, uint32_t type, const struct schema *schema,
               const void *record);
void link_send_diagnostics(struct link *link,
                           const struct diagnostic *diagnostics, size_t count);
void link_fail(struct link *link, enum outcome outcome, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

// Also leaves a bundle of `job`, which the client hears of in the reason.
void link_fail_with_bundle(struct link *link, const struct job *job,
                           const char *reason);
// Ends a link without a reply. `done` is NULL if nobody waits for one.
void link_end(struct link *link, const struct done *done);
bool link_succeeded(const struct link *link); // Of one that has ended.

void steps_start(struct link *link);

// These end a link, and a scan, whose items are all ready.
void reply_with_objects(struct link *link);
void reply_with_symbols(struct link *link);

// Makes `plan` the link's items and gets them. Then, unless the link has
// failed, calls link_on_objects. Items that had no job may not be ready.
void objects_get(struct link *link, const struct plan *plan, enum rung rung);
void link_on_objects(struct link *link);

// Runs a job, again and again while it wants more from the client. Calls `done`
// on success, or as unavailable if what the plan stored for the job is gone;
// any other failure fails the link. `job` must live in the link's
// arena. `input` is the link's input that the job is for, or NO_INPUT.
void jobs_run(struct link *link, struct job *job, uint32_t input,
              struct cost cost, job_done_fn *done, void *context);

// Adds a finished link, the context, to the counters and the history.
background_fn chronicle_write;

// Corrects that entry by what the client has reported since.
void chronicle_amend(struct link *link, const struct link_report *report);

void supply_init(struct supply *supply);
void supply_fini(struct supply *supply);
// Asks the client for what is wanted, and calls `then` once it is all there,
// unless the link has finished. That may be at once.
void supply_fetch(struct link *link, const struct want *want,
                  background_fn *then, void *context);
// The file that the client has given for a name, or NULL.
const struct file *supply_file(const struct link *link, const char *name);
int supply_receive(struct link *link, const struct frame *frame,
                   struct error *err);
