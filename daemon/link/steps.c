// The steps of a link: try the Link rung, else plan; get the objects; reply.
#include "daemon/link/link.h"

// A plan runs again when an object that it took to be cached is not.
enum { MAX_PLANS = 3 };

static bool may_use_link_rung(const struct link *link) {
  return !options_inspect(&link->request.options) && !link->is_scan;
}

// Such files are not in the plan's key.
static bool plan_read_files(const struct link *link) {
  return !digest_equal(&link->plan_result.key, &link->plan_job.key);
}

// A copy for the background, as the link may plan again meanwhile.
struct plan_copy {
  struct link *link;
  struct plan plan;
  struct product product;
};

static void write_link_rung(void *context) {
  const struct plan_copy *copy = context;
  g_autoptr(GBytes) payload = record_encode(&plan_schema, &copy->plan);
  g_autoptr(GBytes) meta = record_encode(&product_schema, &copy->product);
  struct error ignored; // The next link plans again.
  store_put(&copy->link->services->store, ENTRY_LINK, &copy->link->plan_job.key,
            span_of_bytes(payload), span_of_bytes(meta), &ignored);
}

static void store_plan(struct link *link) {
  const struct plan *plan = &link->plan_result.plan;
  struct plan_copy *copy = arena_alloc(link->arena, 1, sizeof *copy);
  *copy = (struct plan_copy){link, .product = link->plan_product};
  list_alloc(link->arena, copy->plan.objects, plan->objects.count);
  for (size_t i = 0; i < plan->objects.count; i++) {
    copy->plan.objects.at[i] = plan->objects.at[i];
    copy->plan.objects.at[i].job.size = 0;
  }
  link_background(link, write_link_rung, NULL, copy);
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
    store_plan(link);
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

void link_on_objects(struct link *link) {
  bool all_ready = true;
  FOR_EACH (item, link->items)
    all_ready &= (*item)->ready;
  if (!all_ready)
    plan(link);
  else if (link->is_scan)
    reply_with_symbols(link);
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
  bool hit = !link->finished && take_stored_plan(link, &reading->entry) &&
             !link->settings.of[SETTING_VERIFY].number;
  if (hit)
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

void steps_start(struct link *link) {
  describe_plan_job(link);
  if (link->is_scan)
    scan(link);
  else
    link_background(link, read_link_rung, on_link_rung_read, new_reading(link));
}
