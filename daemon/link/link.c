// The life of a link: its request, the messages that follow, and its end.
#include "daemon/link/link.h"

#include "common/base/limits.h"
#include "daemon/link/monitor.h"
#include "daemon/link/progress.h"
#include "daemon/link/reply.h"
#include "daemon/loop/serial.h"

static void link_clear(void *data) {
  struct link *link = data;
  uploads_fini(&link->uploads);
  arena_free(link->arena);
}

void link_unref(void *link) {
  g_rc_box_release_full(link, link_clear);
}

struct link_work {
  struct link *link;
  background_fn *work;
  background_fn *then;
  void *context;
};

static void on_work(void *context) {
  struct link_work *work = context;
  work->work(work->context);
}

static void on_work_done(void *context) {
  g_autofree struct link_work *work = context;
  if (work->then)
    work->then(work->context);
  link_unref(work->link);
}

void link_background(struct link *link, background_fn *work,
                     background_fn *then, void *context) {
  struct link_work copy = {g_rc_box_acquire(link), work, then, context};
  background(link->services->loop, on_work, on_work_done,
             g_memdup2(&copy, sizeof copy));
}

void link_pin(struct link *link, const struct digest *key) {
  if (link->finished)
    return;
  store_manager_pin(link->services->store_manager, key);
  list_push(link->arena, link->pins, *key);
}

static void on_group_change(void *link) {
  link_send_progress(link, false);
}

void link_end(struct link *link, const struct done *done) {
  if (link->finished)
    return;
  link->finished = true;
  link->ended_us = g_get_monotonic_time();
  stages_stop(link);
  if (done && done->reason)
    link->failure = arena_text(link->arena, span_of_text(done->reason));
  g_clear_pointer(&link->monitor, monitor_stop);
  g_clear_pointer(&link->offload, offload_close);
  group_close(&link->group);
  g_queue_remove(&link->services->links, link);
  link->awaits_report =
      link->request.will_report && done && done->outcome == OUTCOME_OK;
  link->counters.cancelled_links = !done && !link->is_scan;
  link->counters.failed_links =
      done && done->outcome != OUTCOME_OK && !link->is_scan;
  if (!link->is_scan || link->counters.uploads)
    serial_push(link->services->loop, &link->services->writes,
                history_entry_write, link_unref, g_rc_box_acquire(link));
}

bool link_succeeded(const struct link *link) {
  return !link->counters.failed_links && !link->counters.cancelled_links;
}

static bool shards_are_sound(const struct link_request *request) {
  FOR_EACH (shard, request->shards) {
    bool has_own = false;
    FOR_EACH (source, shard->sources) {
      if (*source >= request->inputs.count)
        return false;
      has_own |= *source == shard->input;
    }
    if (!has_own)
      return false;
  }
  return true;
}

// Leaves the request empty on failure, as the history still describes it.
static int decode_request(struct link *link, struct span body,
                          struct error *err) {
  struct link_request request = {.output = "", .directory = ""};
  link->request = request;
  list_alloc(link->arena, request.inputs, link->is_scan);
  int rc = link->is_scan ? record_decode(&input_schema, body, link->arena,
                                         request.inputs.at, err)
                         : record_decode(&link_request_schema, body,
                                         link->arena, &request, err);
  if (rc == 0)
    link->request = request;
  return rc;
}

static int read_request(struct link *link, const struct frame *frame,
                        struct error *err) {
  const struct link_request *request = &link->request;
  if (decode_request(link, arena_copy(link->arena, frame->body), err) < 0)
    return -1;
  if (request->inputs.count > LIMIT_INPUTS)
    return error_set(err, "%s: a link may have %zu bitcode files at most",
                     request->output, LIMIT_INPUTS);
  if (!shards_are_sound(request))
    return error_set(err, "a shard's sources must be inputs, its own included");
  FOR_EACH (assignment, request->settings)
    if (settings_import(&link->settings, *assignment, err) < 0)
      return -1;
  return 0;
}

// The thin link runs here even when the setting sends all backends elsewhere.
static uint32_t local_limit(const struct link *link, uint32_t slots) {
  uint64_t jobs = settings_has(&link->settings, SETTING_JOBS)
                      ? link->settings.of[SETTING_JOBS].number
                      : UINT32_MAX;
  return (uint32_t)MAX(MIN(jobs, slots), 1);
}

static struct link *link_new(struct services *services, struct channel *client,
                             const char *peer) {
  struct link *link = g_rc_box_new0(struct link);
  link->services = services;
  link->client = client;
  link->arena = arena_new();
  link->settings = services->link_defaults;
  link->settings.arena = link->arena;
  link->started_us = g_get_monotonic_time();
  link->group =
      (struct group){.peer = arena_text(link->arena, span_of_text(peer)),
                     .on_change = on_group_change,
                     .owner = link};
  group_open(&link->group, &services->sched);
  uploads_init(&link->uploads);
  g_queue_push_tail(&services->links, link);
  return link;
}

struct link *link_report(struct link *link, struct services *services,
                         const struct frame *frame) {
  g_autoptr(arena_t) arena = arena_new();
  struct link_report report;
  struct error ignored;
  if (record_decode(&link_report_schema, frame->body, arena, &report,
                    &ignored) < 0)
    return NULL;
  if (!link) {
    link = link_new(services, NULL, "");
    link->request.output = arena_printf(link->arena, "%s", report.output);
    link->request.directory = arena_printf(link->arena, "%s", report.directory);
    link->started_us -=
        (int64_t)MIN(report.elapsed_us, (uint64_t)link->started_us);
    link_end(link, &(struct done){OUTCOME_FAILED});
  }
  link_end(link, NULL);
  link->awaits_report = report.will_report;
  history_entry_amend(link, &report);
  return link;
}

struct link *link_start(struct services *services, struct channel *client,
                        const char *peer, const struct frame *frame) {
  struct link *link = link_new(services, client, peer);
  link->is_scan = frame->type == MESSAGE_SCAN;
  struct error err;
  if (read_request(link, frame, &err) < 0) {
    link_fail(link, OUTCOME_FAILED, "%s", err.text);
    return link;
  }
  link->group.limit = local_limit(link, link->request.metered ? 1 : UINT32_MAX);
  link->monitor = monitor_start(link);
  stages_start(link);
  return link;
}

int link_receive(struct link *link, const struct frame *frame,
                 struct error *err) {
  struct slots slots;
  if (link->finished)
    return 0; // The client sent it before it saw our reply.
  if (frame->type == MESSAGE_BLOB) {
    link->counters.uploads++;
    link->counters.uploaded_bytes += frame->body.size;
  }
  if (frame->type != MESSAGE_SLOTS)
    return uploads_receive(link, frame, err);
  if (record_decode(&slots_schema, frame->body, link->arena, &slots, err) < 0)
    return -1;
  group_set_limit(&link->group, local_limit(link, slots.count));
  return 0;
}

void link_release(struct link *link) {
  link_end(link, NULL);
  if (link->awaits_report)
    history_entry_amend(
        link,
        &(struct link_report){.error = "the linker died before it finished"});
  link->client = NULL;
  FOR_EACH (key, link->pins)
    store_manager_unpin(link->services->store_manager, key);
  link_unref(link);
}
