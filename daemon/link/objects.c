// Gets each object of a link from the store, or else from a job. What a job has
// made is then read from the store like any hit.
#include "daemon/link/link.h"

#include <stdlib.h>

// An entry can be evicted or damaged between its job and our look at it.
enum { MAX_RUNS = 3 };

struct lookup {
  struct link *link;
  size_t count;
  struct {
    struct item *item;
    GBytes *receipt; // NULL for a miss.
  } of[];
};

static void look_up(struct link *link, struct item *const *items, size_t count);

static void settle(struct link *link) {
  if (--link->pending == 0)
    link_on_objects(link);
}

static void on_made(void *context, const struct job_result *result,
                    const struct job_trace *trace) {
  struct item *item = context;
  struct link *link = item->link;
  if (result->outcome == OUTCOME_UNAVAILABLE) {
    settle(link); // The next plan makes what the job lacked.
    return;
  }
  record_copy(&job_result_schema, result, link->arena, &item->result);
  item->trace = *trace;
  item->key = result->key;
  if (result->rung == RUNG_NONE)
    costs_learn(link->services->costs, item->planned.name, item->planned.weight,
                (struct cost){result->cpu_us, result->peak_bytes});
  look_up(link, &item, 1);
}

static void make(struct item *item) {
  struct link *link = item->link;
  struct error err;
  struct job *job = arena_alloc(link->arena, 1, sizeof *job);
  item->job = job;
  if (!item->planned.job.size)
    settle(link);
  else if (item->runs++ == MAX_RUNS)
    link_fail(link, OUTCOME_UNAVAILABLE,
              "%s: its object keeps vanishing from %s", item->planned.name,
              link->services->store.place.path);
  else if (record_decode(&job_schema, item->planned.job, link->arena, job,
                         &err) < 0)
    link_fail(link, OUTCOME_UNAVAILABLE, "%s", err.text);
  else
    jobs_run(link, job, item->planned.input, item->estimate, on_made, item);
}

// The item's entry has named the files that its job read, and the client has
// now said what they hold here.
static void on_reads_known(void *context) {
  struct item *item = context;
  struct link *link = item->link;
  LIST(struct file) reads = {0};
  FOR_EACH (name, item->receipt.reads)
    list_push(link->arena, reads, *supply_file(link, *name));
  item->key = job_key_with_reads(&item->key, reads.at, reads.count);
  look_up(link, &item, 1);
}

static void on_looked_up_one(struct item *item, GBytes *receipt) {
  struct link *link = item->link;
  struct error ignored;
  bool must_run = link->settings.of[SETTING_VERIFY].number && !item->runs &&
                  item->planned.job.size;
  if (!receipt || must_run ||
      record_decode(&receipt_schema,
                    arena_take(link->arena, g_bytes_ref(receipt)), link->arena,
                    &item->receipt, &ignored) < 0) {
    make(item);
  } else if (item->receipt.reads.count) {
    struct want want = {
        .names = {item->receipt.reads.at, item->receipt.reads.count}};
    supply_fetch(link, &want, on_reads_known, item);
  } else {
    item->ready = true;
    settle(link);
  }
}

static void check_entries(void *context) {
  struct lookup *lookup = context;
  for (size_t i = 0; i < lookup->count; i++)
    lookup->of[i].receipt =
        store_manager_check(lookup->link->services->store_manager,
                            &lookup->of[i].item->key, receipt_of);
}

static void on_looked_up(void *context) {
  g_autofree struct lookup *lookup = context;
  for (size_t i = 0; i < lookup->count; i++) {
    g_autoptr(GBytes) receipt = lookup->of[i].receipt;
    if (!lookup->link->finished)
      on_looked_up_one(lookup->of[i].item, receipt);
  }
}

static void look_up(struct link *link, struct item *const *items,
                    size_t count) {
  struct lookup *lookup =
      g_malloc0(sizeof *lookup + (count * sizeof *lookup->of));
  lookup->link = link;
  lookup->count = count;
  for (size_t i = 0; i < count; i++) {
    lookup->of[i].item = items[i];
    link_pin(link, &items[i]->key);
  }
  link_background(link, check_entries, on_looked_up, lookup);
}

static int by_task(const void *a, const void *b) {
  uint32_t left = (*(struct item *const *)a)->planned.task;
  uint32_t right = (*(struct item *const *)b)->planned.task;
  return (left > right) - (left < right);
}

static struct item *new_item(struct link *link, const struct planned *planned,
                             enum rung rung) {
  struct item *item = arena_alloc(link->arena, 1, sizeof *item);
  item->link = link;
  item->planned = *planned;
  item->key = planned->key;
  item->result.rung = rung;
  item->estimate =
      costs_estimate(link->services->costs, planned->name, planned->weight);
  return item;
}

void objects_get(struct link *link, const struct plan *plan, enum rung rung) {
  // An earlier round may have made some of these already.
  g_autoptr(GHashTable) made = g_hash_table_new(digest_hash, digest_equal);
  FOR_EACH (item, link->items)
    if ((*item)->ready && (*item)->runs)
      g_hash_table_insert(made, &(*item)->planned.key, *item);

  LIST(struct item *) unknown = {0};
  LIST(struct item *) missing = {0};
  link->items.count = 0;
  FOR_EACH (planned, plan->objects) {
    struct item *item = g_hash_table_lookup(made, &planned->key);
    if (!item || item->planned.task != planned->task) {
      item = new_item(link, planned, rung);
      // A plan describes only the jobs that the store lacks, unless told to.
      if (planned->job.size && !link->plan_job.describe_all && !link->is_scan)
        list_push(link->arena, missing, item);
      else
        list_push(link->arena, unknown, item);
    }
    list_push(link->arena, link->items, item);
  }
  if (link->items.count)
    qsort((void *)link->items.at, link->items.count, sizeof(struct item *),
          by_task);

  link->pending = unknown.count + missing.count + 1;
  // Pins outlive the link. Strewn among its jobs, they would keep the heap
  // large.
  FOR_EACH (item, missing)
    link_pin(link, &(*item)->key);
  FOR_EACH (item, missing)
    if (!link->finished)
      make(*item);
  if (link->finished)
    return;
  if (unknown.count)
    look_up(link, unknown.at, unknown.count);
  settle(link);
}
