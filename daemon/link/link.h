// One request of a client, from its arrival until the connection closes.
// stages.c lists what happens to it.
#pragma once

#include "daemon/link/history_entry.h"
#include "daemon/link/objects.h"
#include "daemon/link/plan.h"
#include "daemon/link/services.h"
#include "daemon/link/stages.h"
#include "daemon/link/uploads.h"
#include "daemon/loop/channel.h"
#include "daemon/offload/offload.h"

struct link {
  struct services *services;
  struct channel *client; // NULL once it has gone.
  struct arena *arena;
  struct link_request request;
  struct settings settings;
  bool is_scan;

  // Each of these is written only by the file of its name.
  struct stages stages;
  struct uploads uploads;
  struct link_plan plan;
  struct objects objects;
  struct history_entry history_entry;
  struct monitor *monitor;
  struct progress progress; // As last sent.

  // Where its jobs run.
  struct group group;
  struct offload *offload; // NULL until a job may go to a farm.
  struct farm_counts farm;

  LIST(struct digest) pins;
  struct counters counters; // Only those that its objects do not show.
  int64_t started_us;
  bool finished; // The reply has been sent, or nobody waits for it.
  int64_t ended_us;
  const char *failure;
  bool awaits_report;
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

// The rest is for the files of this folder.

// Like background(), but keeps the link alive. `then` runs even if the link has
// finished meanwhile.
void link_background(struct link *link, background_fn *work,
                     background_fn *then, void *context);

void link_unref(void *link);
void link_pin(struct link *link, const struct digest *key);

// Ends a link without a reply. `done` is NULL if nobody waits for one.
void link_end(struct link *link, const struct done *done);
bool link_succeeded(const struct link *link); // Of one that has ended.
