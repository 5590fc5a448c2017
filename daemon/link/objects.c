#include "daemon/link/objects.h"

#include "daemon/link/jobs.h"
#include "daemon/link/link.h"
#include "daemon/link/reply.h"

#include <stdlib.h>

// An entry can be evicted or damaged between its job and our look at it.
enum { MAX_RUNS = 3 };

struct lookup {
  struct link *link;
  size_t count;
  struct {
    struct link_object *object;
    GBytes *info; // NULL for a miss.
  } of[];
};

static void look_up(struct link *link, struct link_object *const *objects,
                    size_t count);

static void settle(struct link *link) {
  if (--link->objects.pending)
    return;
  bool all_ready = true;
  FOR_EACH (object, link->objects.all)
    all_ready &= (*object)->ready;
  if (all_ready)
    stages_next(link);
  else
    stages_return_to_plan(link);
}

static void on_made(void *context, const struct job_result *result,
                    const struct job_trace *trace) {
  struct link_object *object = context;
  struct link *link = object->link;
  if (result->outcome == OUTCOME_UNAVAILABLE) {
    settle(link); // The next plan makes what the job lacked.
    return;
  }
  record_copy(&job_result_schema, result, link->arena, &object->result);
  object->trace = *trace;
  object->key = result->key;
  if (result->level == LEVEL_NONE)
    costs_learn(link->services->costs, object->planned.name,
                object->planned.weight,
                (struct cost){result->cpu_us, result->peak_bytes});
  look_up(link, &object, 1);
}

static void make(struct link_object *object) {
  struct link *link = object->link;
  struct error err;
  struct job *job = arena_alloc(link->arena, 1, sizeof *job);
  object->job = job;
  if (!object->planned.job.size)
    settle(link);
  else if (object->runs++ == MAX_RUNS)
    link_fail(link, OUTCOME_UNAVAILABLE,
              "%s: its object keeps vanishing from %s", object->planned.name,
              link->services->store.dir.path);
  else if (record_decode(&job_schema, object->planned.job, link->arena, job,
                         &err) < 0)
    link_fail(link, OUTCOME_UNAVAILABLE, "%s", err.text);
  else
    jobs_run(link, job, object->planned.input, object->estimate, on_made,
             object);
}

// The object's entry has named the files that its job read, and the client has
// now said what they hold here.
static void on_reads_known(void *context) {
  struct link_object *object = context;
  struct link *link = object->link;
  LIST(struct file) reads = {0};
  FOR_EACH (name, object->info.reads)
    list_push(link->arena, reads, *uploads_file(link, *name));
  object->key = job_key_with_reads(&object->key, reads.at, reads.count);
  look_up(link, &object, 1);
}

static void on_looked_up_one(struct link_object *object, GBytes *info) {
  struct link *link = object->link;
  struct error ignored;
  if (!info || record_decode(&object_info_schema,
                             arena_take(link->arena, g_bytes_ref(info)),
                             link->arena, &object->info, &ignored) < 0) {
    make(object);
  } else if (object->info.reads.count) {
    struct want want = {
        .names = {object->info.reads.at, object->info.reads.count}};
    uploads_fetch(link, &want, on_reads_known, object);
  } else {
    object->ready = true;
    settle(link);
  }
}

static void check_entries(void *context) {
  struct lookup *lookup = context;
  for (size_t i = 0; i < lookup->count; i++)
    lookup->of[i].info =
        store_manager_check(lookup->link->services->store_manager,
                            &lookup->of[i].object->key, object_info_of);
}

static void on_looked_up(void *context) {
  g_autofree struct lookup *lookup = context;
  for (size_t i = 0; i < lookup->count; i++) {
    g_autoptr(GBytes) info = lookup->of[i].info;
    if (!lookup->link->finished)
      on_looked_up_one(lookup->of[i].object, info);
  }
}

static void look_up(struct link *link, struct link_object *const *objects,
                    size_t count) {
  struct lookup *lookup =
      g_malloc0(sizeof *lookup + (count * sizeof *lookup->of));
  lookup->link = link;
  lookup->count = count;
  for (size_t i = 0; i < count; i++) {
    lookup->of[i].object = objects[i];
    link_pin(link, &objects[i]->key);
  }
  link_background(link, check_entries, on_looked_up, lookup);
}

static int by_task(const void *a, const void *b) {
  uint32_t left = (*(struct link_object *const *)a)->planned.task;
  uint32_t right = (*(struct link_object *const *)b)->planned.task;
  return (left > right) - (left < right);
}

static struct link_object *new_object(struct link *link,
                                      const struct planned *planned) {
  struct link_object *object = arena_alloc(link->arena, 1, sizeof *object);
  object->link = link;
  object->planned = *planned;
  object->key = planned->key;
  object->result.level =
      link->plan.runs || link->is_scan ? LEVEL_BACKEND : LEVEL_LINK;
  object->estimate = costs_estimate(link->services->costs, planned->name,
                                    planned->weight, planned->bytes);
  return object;
}

void objects_get(struct link *link) {
  // An earlier round may have made some of these already.
  g_autoptr(GHashTable) made = g_hash_table_new(digest_hash, digest_equal);
  FOR_EACH (object, link->objects.all)
    if ((*object)->ready && (*object)->runs)
      g_hash_table_insert(made, &(*object)->planned.key, *object);

  LIST(struct link_object *) unknown = {0};
  LIST(struct link_object *) missing = {0};
  link->objects.all.count = 0;
  FOR_EACH (planned, link->plan.objects.objects) {
    struct link_object *object = g_hash_table_lookup(made, &planned->key);
    if (!object || object->planned.task != planned->task) {
      object = new_object(link, planned);
      // A plan describes only the jobs that the store lacks, unless told to.
      if (planned->job.size && !link->plan.job.describe_all && !link->is_scan)
        list_push(link->arena, missing, object);
      else
        list_push(link->arena, unknown, object);
    }
    list_push(link->arena, link->objects.all, object);
  }
  if (link->objects.all.count)
    qsort((void *)link->objects.all.at, link->objects.all.count,
          sizeof(struct link_object *), by_task);

  link->objects.pending = unknown.count + missing.count + 1;
  // Pins outlive the link. Strewn among its jobs, they would keep the heap
  // large.
  FOR_EACH (object, missing)
    link_pin(link, &(*object)->key);
  FOR_EACH (object, missing)
    if (!link->finished)
      make(*object);
  if (link->finished)
    return;
  if (unknown.count)
    look_up(link, unknown.at, unknown.count);
  settle(link);
}
