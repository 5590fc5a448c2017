#include "daemon/link/plan.h"

#include "daemon/link/jobs.h"
#include "daemon/link/link.h"
#include "daemon/link/reply.h"

// A plan runs again when an object that it took to be cached is not.
enum { MAX_RUNS = 3 };

static bool is_cacheable(const struct link *link) {
  return !options_inspect(&link->request.options);
}

static int by_name(const void *a, const void *b, void *inputs) {
  const struct input *all = inputs;
  return strcmp(all[*(const uint32_t *)a].name, all[*(const uint32_t *)b].name);
}

static void rank_modules(struct link *link) {
  struct job *job = &link->plan.job;
  if (!job->modules.count)
    return;
  g_autoptr(GArray) order = g_array_new(false, false, sizeof(uint32_t));
  for (uint32_t i = 0; i < job->modules.count; i++)
    g_array_append_val(order, i);
  g_array_sort_with_data(order, by_name, link->request.inputs.at); // Stable.
  for (uint32_t rank = 0; rank < order->len; rank++)
    job->modules.at[g_array_index(order, uint32_t, rank)].rank = rank;
}

static void pin_blob(const struct digest *id, void *link) {
  link_pin(link, id);
}

static void describe_job(struct link *link, enum job_kind kind) {
  const struct link_request *request = &link->request;
  struct job *job = &link->plan.job;
  *job = (struct job){
      .kind = kind,
      .options = request->options,
      .shards = {request->shards.at, request->shards.count},
      .has_paths = kind == JOB_PLAN && options_read_paths(&request->options),
      .output = kind == JOB_PLAN && !is_cacheable(link) ? request->output : ""};
  FOR_EACH (input, request->inputs)
    list_push(link->arena, job->modules,
              (struct job_module){.name = job->has_paths ? input->name : "",
                                  .id = input->id,
                                  .resolutions = input->resolutions});
  rank_modules(link);
  job->key = job_key(job, &link->services->program.identity);
  job_each_blob(job, pin_blob, link);
  link_pin(link, &job->key);
}

void plan_scan(struct link *link) {
  struct link_plan *plan = &link->plan;
  describe_job(link, JOB_SCAN);
  list_alloc(link->arena, plan->objects.objects, 1);
  *plan->objects.objects.at = (struct planned){
      .name = "",
      .key = plan->job.key,
      .job = arena_take(link->arena, record_encode(&job_schema, &plan->job))};
  stages_next(link);
}

struct lookup {
  struct link *link;
  struct entry entry;
  GArray *missing; // Of digests.
};

static void note_if_missing(const struct digest *id, void *context) {
  struct lookup *lookup = context;
  if (!store_has(&lookup->link->services->store, ENTRY_BLOB, id))
    g_array_append_val(lookup->missing, *id);
}

static void read_link_cache(void *context) {
  struct lookup *lookup = context;
  struct link *link = lookup->link;
  if (!is_cacheable(link) || !store_get(&link->services->store, ENTRY_LINK,
                                        &link->plan.job.key, &lookup->entry))
    job_each_blob(&link->plan.job, note_if_missing, lookup);
}

static bool decode(struct arena *arena, const struct schema *schema,
                   GBytes *bytes, void *record) {
  struct error ignored;
  return bytes && record_decode(schema, arena_take(arena, g_bytes_ref(bytes)),
                                arena, record, &ignored) == 0;
}

static void on_looked_up(void *context) {
  g_autofree struct lookup *lookup = context;
  struct link *link = lookup->link;
  struct link_plan *plan = &link->plan;
  g_autoptr(GArray) missing = lookup->missing;
  auto_entry entry = lookup->entry;
  if (link->finished)
    return;
  plan->is_known =
      decode(link->arena, &plan_schema, entry.payload, &plan->objects) &&
      decode(link->arena, &product_schema, entry.meta, &plan->product);
  for (guint i = 0; i < missing->len; i++)
    list_push(link->arena, plan->missing.blobs,
              g_array_index(missing, struct digest, i));
  stages_next(link);
}

void plan_look_up(struct link *link) {
  describe_job(link, JOB_PLAN);
  struct lookup lookup = {
      link, .missing = g_array_new(false, false, sizeof(struct digest))};
  link_background(link, read_link_cache, on_looked_up,
                  g_memdup2(&lookup, sizeof lookup));
}

bool plan_must_run(const struct link *link) {
  return !link->plan.is_known;
}

static void on_fetched(void *link) {
  stages_next(link);
}

void plan_fetch_inputs(struct link *link) {
  uploads_fetch(link, &link->plan.missing, on_fetched, link);
}

// A copy for the background, as the link may plan again meanwhile.
struct saving {
  struct link *link;
  struct plan objects;
  struct product product;
};

static void write_link_cache(void *context) {
  const struct saving *saving = context;
  g_autoptr(GBytes) payload = record_encode(&plan_schema, &saving->objects);
  g_autoptr(GBytes) meta = record_encode(&product_schema, &saving->product);
  struct error ignored; // The next link plans again.
  store_put(&saving->link->services->store, ENTRY_LINK,
            &saving->link->plan.job.key, span_of_bytes(payload),
            span_of_bytes(meta), &ignored);
}

static void save(struct link *link) {
  struct saving *saving = arena_alloc(link->arena, 1, sizeof *saving);
  *saving = (struct saving){link, .product = link->plan.product};
  FOR_EACH (each, link->plan.objects.objects) {
    struct planned planned = *each;
    planned.job.size = 0;
    list_push(link->arena, saving->objects.objects, planned);
  }
  link_background(link, write_link_cache, NULL, saving);
}

static void on_planned(void *context, const struct job_result *result,
                       const struct job_trace *trace) {
  struct link *link = context;
  struct link_plan *plan = &link->plan;
  record_copy(&job_result_schema, result, link->arena, &plan->result);
  plan->trace = *trace;
  plan->objects = plan->result.plan;
  plan->product = plan->result.product;
  // Files that it has read are not in its key.
  if (plan->runs == 1 && is_cacheable(link) &&
      digest_equal(&result->key, &plan->job.key))
    save(link);
  stages_next(link);
}

void plan_run(struct link *link) {
  enum { BASE_BYTES = 96 << 20, BYTES_PER_SYMBOL = 2048 };
  struct link_plan *plan = &link->plan;
  struct cost cost = {UINT64_MAX, BASE_BYTES};
  FOR_EACH (input, link->request.inputs)
    cost.memory_bytes += input->resolutions.size * BYTES_PER_SYMBOL;
  plan->job.describe_all = link->objects.all.count;
  plan->job.verify = link->settings.of[SETTING_VERIFY].number;
  if (plan->runs++ == MAX_RUNS)
    link_fail(link, OUTCOME_UNAVAILABLE, "objects keep vanishing from %s",
              link->services->store.dir.path);
  else
    jobs_run(link, &plan->job, NO_INPUT, cost, on_planned, link);
}
