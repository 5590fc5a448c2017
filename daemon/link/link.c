// The steps of a link: try the Link rung, else plan; get the objects; reply.
#include "daemon/link/link.h"

#include "daemon/link/watch.h"
#include "proto/base/limits.h"

// A plan runs again when an object that it took to be cached is not.
enum { MAX_PLANS = 3 };

static void link_clear(void *data) {
  struct link *link = data;
  FOR_EACH (key, link->pins)
    keeper_unpin(link->services->keeper, key);
  supply_fini(&link->supply);
  arena_free(link->arena);
}

static void link_unref(void *link) {
  g_rc_box_release_full(link, link_clear);
}

struct link_errand {
  struct link *link;
  background_fn *work;
  background_fn *then;
  void *context;
};

static void on_errand(void *context) {
  struct link_errand *errand = context;
  errand->work(errand->context);
}

static void on_errand_done(void *context) {
  g_autofree struct link_errand *errand = context;
  if (errand->then)
    errand->then(errand->context);
  link_unref(errand->link);
}

void link_background(struct link *link, background_fn *work,
                     background_fn *then, void *context) {
  struct link_errand errand = {g_rc_box_acquire(link), work, then, context};
  background(link->services->loop, on_errand, on_errand_done,
             g_memdup2(&errand, sizeof errand));
}

void link_pin(struct link *link, const struct digest *key) {
  keeper_pin(link->services->keeper, key);
  list_push(link->arena, link->pins, *key);
}

void link_send(struct link *link, uint32_t type, const struct schema *schema,
               const void *record) {
  if (!link->finished)
    channel_send(link->client, type, schema, record);
}

// LLVM knows the files of options only by their ids.
static const char *with_file_names(struct link *link, const char *text) {
  if (!strstr(text, JOB_BLOB_PATH))
    return text;
  g_autoptr(GString) named = g_string_new(text);
  FOR_EACH (file, link->request.option_files) {
    g_autofree char *path =
        g_strconcat(JOB_BLOB_PATH, digest_hex(&file->id).text, NULL);
    g_string_replace(named, path, file->name, 0);
  }
  return arena_text(link->arena, span_of(named->str, named->len));
}

void link_send_diagnostics(struct link *link, const struct product *product) {
  FOR_EACH (each, product->diagnostics)
    link_send(link, MESSAGE_DIAGNOSTIC, &diagnostic_schema,
              &(struct diagnostic){each->severity,
                                   with_file_names(link, each->text)});
}

static void send_product(struct link *link, const struct product *product) {
  link_send_diagnostics(link, product);
  FOR_EACH (each, product->outputs) {
    g_autoptr(GBytes) lz4 = blob_compress(each->data);
    link_send(link, MESSAGE_OUTPUT, &output_schema,
              &(struct output){each->name, span_of_bytes(lz4)});
  }
}

static struct progress count_jobs(const struct link *link) {
  const struct group *group = &link->group;
  return (struct progress){
      .done =
          (uint32_t)(link->items.count - MIN(link->pending, link->items.count)),
      .total = (uint32_t)link->items.count,
      .running = group->running,
      .wanted =
          MIN(group->sched->budget.cores,
              group->running + (uint32_t)g_sequence_get_length(group->queue))};
}

// How far past its estimate the link's most overdue job is.
static uint64_t overdue_us(const struct group *group) {
  uint64_t most_us = 0;
  for (GList *each = group->sched->workers.head; each; each = each->next) {
    const struct task *task = ((const struct worker *)each->data)->task;
    if (!task || task->charged != group)
      continue;
    uint64_t spent_us = (uint64_t)(g_get_monotonic_time() - task->started_us);
    most_us = MAX(most_us, spent_us - MIN(spent_us, task->cost.time_us));
  }
  return most_us;
}

struct progress link_progress(const struct link *link) {
  struct progress now = count_jobs(link);
  // The jobs that are done show how far off the estimates are.
  double estimated_us = 1;
  double actual_us = 1;
  double left_us = 0;
  FOR_EACH (each, link->items) {
    const struct item *item = *each;
    if (!item->ready) {
      left_us += (double)item->estimate.time_us;
    } else if (item->runs) {
      estimated_us += (double)item->estimate.time_us;
      actual_us += (double)(item->trace.ended_us - item->trace.started_us);
    }
  }
  now.remaining_ms = (uint64_t)(left_us * actual_us / estimated_us /
                                MAX(now.running, 1) / 1000);
  // A job that is late is taken to need as long again.
  now.remaining_ms = MAX(now.remaining_ms, overdue_us(&link->group) / 1000);
  return now;
}

void link_send_progress(struct link *link, bool always) {
  if (link->finished || !(always || link->request.metered))
    return;
  struct progress now = count_jobs(link);
  if (!always && now.running == link->progress.running &&
      now.wanted == link->progress.wanted)
    return;
  link->progress = link_progress(link);
  link_send(link, MESSAGE_PROGRESS, &progress_schema, &link->progress);
}

static void on_group_change(void *link) {
  link_send_progress(link, false);
}

void link_end(struct link *link, const struct done *done) {
  if (link->finished)
    return;
  link->finished = true;
  link->ended_us = g_get_monotonic_time();
  if (done && done->reason)
    link->failure = arena_text(link->arena, span_of_text(done->reason));
  g_clear_pointer(&link->watch, watch_stop);
  g_clear_pointer(&link->offload, offload_close);
  group_close(&link->group);
  g_queue_remove(&link->services->links, link);
  link->counters.cancelled_links = !done && !link->is_scan;
  link->counters.failed_links =
      done && done->outcome != OUTCOME_OK && !link->is_scan;
  if (!link->is_scan || link->counters.uploads)
    serial_push(link->services->loop, &link->services->writes, chronicle_write,
                link_unref, g_rc_box_acquire(link));
}

bool link_succeeded(const struct link *link) {
  return !link->counters.failed_links && !link->counters.cancelled_links;
}

static void finish(struct link *link, const struct done *done) {
  link_send(link, MESSAGE_DONE, &done_schema, done);
  link_end(link, done);
}

void link_fail(struct link *link, enum outcome outcome, const char *format,
               ...) {
  va_list args;
  va_start(args, format);
  g_autofree char *reason = g_strdup_vprintf(format, args);
  va_end(args);
  finish(link, &(struct done){outcome, with_file_names(link, reason)});
}

static bool may_use_link_rung(const struct link *link) {
  return !options_inspect(&link->request.options) && !link->is_scan;
}

// Such files are not in the plan's key.
static bool plan_read_files(const struct link *link) {
  return !digest_equal(&link->plan_result.key, &link->plan_job.key);
}

static void store_plan(void *context) {
  struct link *link = context;
  g_autoptr(arena_t) arena = arena_new();
  struct plan plan = {0};
  FOR_EACH (planned, link->plan_result.plan.objects) {
    list_push(arena, plan.objects, *planned);
    plan.objects.at[plan.objects.count - 1].job.size = 0;
  }
  g_autoptr(GBytes) payload = record_encode(&plan_schema, &plan);
  g_autoptr(GBytes) meta = record_encode(&product_schema, &link->plan_product);
  struct error ignored; // The next link plans again.
  store_put(&link->services->store, ENTRY_LINK, &link->plan_job.key,
            span_of_bytes(payload), span_of_bytes(meta), &ignored);
}

static bool same_objects(const struct plan *a, const struct plan *b) {
  bool same = a->objects.count == b->objects.count;
  for (size_t i = 0; same && i < a->objects.count; i++)
    same = digest_equal(&a->objects.at[i].key, &b->objects.at[i].key);
  return same;
}

static void on_planned(void *context, const struct job_result *result,
                       const struct job_trace *trace) {
  struct link *link = context;
  record_copy(&job_result_schema, result, link->arena, &link->plan_result);
  link->plan_trace = *trace;
  link->plan_product = link->plan_result.product;
  if (link->plan_job.verify && link->stored_plan.objects.count &&
      !same_objects(&link->stored_plan, &result->plan)) {
    link_fail(link, OUTCOME_FAILED,
              "%s: verification failed: the cached link differs from a fresh "
              "thin link",
              link->request.output);
    return;
  }
  if (link->plans == 1 && may_use_link_rung(link) && !plan_read_files(link))
    link_background(link, store_plan, NULL, link);
  objects_get(link, &link->plan_result.plan, RUNG_BACKEND);
}

static void plan(void *context) {
  enum { BASE_BYTES = 96 << 20, BYTES_PER_SYMBOL = 2048 };
  struct link *link = context;
  struct cost cost = {UINT64_MAX, BASE_BYTES};
  FOR_EACH (input, link->request.inputs)
    cost.memory_bytes += input->resolutions.size * BYTES_PER_SYMBOL;
  link->plan_job.describe_all =
      link->items.count || link->settings.of[SETTING_VERIFY].number;
  if (link->plans++ == MAX_PLANS)
    link_fail(link, OUTCOME_UNAVAILABLE, "objects keep vanishing from %s",
              link->services->store.place.path);
  else
    jobs_run(link, &link->plan_job, NO_INPUT, cost, on_planned, link);
}

static void reply_with_objects(struct link *link) {
  const char *place = link->services->store.place.path;
  struct done done = {OUTCOME_OK};
  send_product(link, &link->plan_product);
  FOR_EACH (each, link->items) {
    const struct item *item = *each;
    struct entry_name name = store_name(ENTRY_OBJECT, &item->key);
    send_product(link, &item->product);
    list_push(
        link->arena, done.objects,
        (struct object){item->planned.task,
                        arena_printf(link->arena, "%s/%s", place, name.text),
                        item->size});
  }
  finish(link, &done);
}

// What is read from the store in the background.
struct reading {
  struct link *link;
  struct entry entry;
  struct want missing;
  struct arena *arena;
};

static struct reading *new_reading(struct link *link) {
  struct reading reading = {.link = link, .arena = arena_new()};
  return g_memdup2(&reading, sizeof reading);
}

static void reading_free(struct reading *reading) {
  entry_fini(&reading->entry);
  arena_free(reading->arena);
  g_free(reading);
}

static void read_symbols(void *context) {
  struct reading *reading = context;
  struct link *link = reading->link;
  store_get(&link->services->store, ENTRY_OBJECT, &link->items.at[0]->key,
            &reading->entry);
}

static void on_symbols_read(void *context) {
  struct reading *reading = context;
  struct link *link = reading->link;
  struct error err;
  struct symbols symbols;
  if (reading->entry.payload &&
      record_decode(&symbols_schema, span_of_bytes(reading->entry.payload),
                    link->arena, &symbols, &err) == 0)
    finish(link, &(struct done){.symbol_table = symbols.symbol_table,
                                .string_table = symbols.string_table});
  else
    link_fail(link, OUTCOME_UNAVAILABLE, "a symbol table vanished from %s",
              link->services->store.place.path);
  reading_free(reading);
}

void link_on_objects(struct link *link) {
  bool all_ready = true;
  FOR_EACH (item, link->items)
    all_ready &= (*item)->ready;
  if (!all_ready)
    plan(link);
  else if (link->is_scan)
    link_background(link, read_symbols, on_symbols_read, new_reading(link));
  else
    reply_with_objects(link);
}

static void note_if_missing(const struct digest *id, void *context) {
  struct reading *reading = context;
  if (!store_has(&reading->link->services->store, ENTRY_BLOB, id))
    list_push(reading->arena, reading->missing.blobs, *id);
}

static void read_link_rung(void *context) {
  struct reading *reading = context;
  struct link *link = reading->link;
  if (!may_use_link_rung(link) ||
      !store_get(&link->services->store, ENTRY_LINK, &link->plan_job.key,
                 &reading->entry))
    job_each_blob(&link->plan_job, note_if_missing, reading);
}

static bool take_stored_plan(struct link *link, const struct entry *entry) {
  struct arena *arena = link->arena;
  struct error ignored;
  return entry->payload &&
         record_decode(&plan_schema,
                       arena_take(arena, g_bytes_ref(entry->payload)), arena,
                       &link->stored_plan, &ignored) == 0 &&
         record_decode(&product_schema,
                       arena_take(arena, g_bytes_ref(entry->meta)), arena,
                       &link->plan_product, &ignored) == 0;
}

static void on_link_rung_read(void *context) {
  struct reading *reading = context;
  struct link *link = reading->link;
  bool hit = take_stored_plan(link, &reading->entry) &&
             !link->settings.of[SETTING_VERIFY].number;
  if (hit && !link->finished)
    objects_get(link, &link->stored_plan, RUNG_LINK);
  else if (!link->finished)
    supply_fetch(link, &reading->missing, plan, link);
  reading_free(reading);
}

static void pin_blob(const struct digest *id, void *link) {
  link_pin(link, id);
}

static void describe_plan_job(struct link *link) {
  const struct link_request *request = &link->request;
  struct job *job = &link->plan_job;
  bool named = !may_use_link_rung(link) && !link->is_scan;
  *job = (struct job){.kind = link->is_scan ? JOB_SCAN : JOB_PLAN,
                      .options = request->options,
                      .shards = {request->shards.at, request->shards.count},
                      .output = named ? request->output : ""};
  FOR_EACH (input, request->inputs)
    list_push(link->arena, job->modules,
              (struct job_module){.name = named ? input->name : "",
                                  .id = input->id,
                                  .resolutions = input->resolutions});
  job_set_keys(job, &link->services->program.identity);
  job_each_blob(job, pin_blob, link);
  link_pin(link, &job->key);
}

static void scan(struct link *link) {
  struct planned planned = {
      .name = "",
      .key = link->plan_job.key,
      .job =
          arena_take(link->arena, record_encode(&job_schema, &link->plan_job))};
  objects_get(link, &(struct plan){{&planned, 1}}, RUNG_BACKEND);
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

static int read_request(struct link *link, const struct frame *frame,
                        struct error *err) {
  struct link_request *request = &link->request;
  struct span body = arena_copy(link->arena, frame->body);
  if (link->is_scan) {
    list_alloc(link->arena, request->inputs, 1);
    request->output = request->directory = "";
    return record_decode(&input_schema, body, link->arena, request->inputs.at,
                         err);
  }
  if (record_decode(&link_request_schema, body, link->arena, request, err) < 0)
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

struct link *link_start(struct services *services, struct channel *client,
                        const char *peer, const struct frame *frame) {
  struct link *link = g_rc_box_new0(struct link);
  link->services = services;
  link->client = client;
  link->arena = arena_new();
  link->settings = services->link_defaults;
  link->settings.arena = link->arena;
  link->is_scan = frame->type == MESSAGE_SCAN;
  link->started_us = g_get_monotonic_time();
  link->group =
      (struct group){.peer = arena_text(link->arena, span_of_text(peer)),
                     .on_change = on_group_change,
                     .owner = link};
  group_open(&link->group, &services->sched);
  supply_init(&link->supply);
  g_queue_push_tail(&services->links, link);

  struct error err;
  if (read_request(link, frame, &err) < 0) {
    link_fail(link, OUTCOME_FAILED, "%s", err.text);
    return link;
  }
  link->group.limit = local_limit(link, link->request.metered ? 1 : UINT32_MAX);
  link->watch = watch_start(link);
  describe_plan_job(link);
  if (link->is_scan)
    scan(link);
  else
    link_background(link, read_link_rung, on_link_rung_read, new_reading(link));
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
    return supply_receive(link, frame, err);
  if (record_decode(&slots_schema, frame->body, link->arena, &slots, err) < 0)
    return -1;
  group_set_limit(&link->group, local_limit(link, slots.count));
  return 0;
}

void link_release(struct link *link) {
  link_end(link, NULL);
  link->client = NULL;
  link_unref(link);
}
