// Writes down what a link did, in the background after its reply.
#include "daemon/history/archive.h"
#include "daemon/history/reasons.h"
#include "daemon/link/link.h"

#include <fcntl.h>
#include <sys/stat.h>

struct chronicle {
  struct link *link;
  struct arena *arena;
  struct link_record record;
  const char *baseline_path;
  struct baseline before;
  struct baseline now;
};

static void count_work(struct counters *counters,
                       const struct job_result *result,
                       const struct job_trace *trace) {
  if (trace->shared)
    return;
  counters->imports_skipped += result->skipped_import;
  counters->functions_reused += result->functions_reused;
  counters->functions_optimized += result->functions_optimized;
  counters->code_reused += result->code_reused;
  counters->code_compiled += result->code_compiled;
  counters->cpu_us += trace->remote ? 0 : result->cpu_us;
}

// Some options make the plan generate code itself.
static bool was_made_by_plan(const struct item *item) {
  return item->planned.input == NO_INPUT && !item->planned.weight;
}

static void count_item(struct link_record *record, const struct item *item) {
  struct counters *counters = &record->counters;
  const struct job_result *result = &item->result;
  uint64_t usual_us = item->estimate.time_us;
  record->text.total += item->receipt.text.total;
  record->text.hot += item->receipt.text.hot;
  record->text.cold += item->receipt.text.cold;
  if (counters->link_hits) {
    record->saved.link_us += usual_us;
    return;
  }
  count_work(counters, result, &item->trace);
  if (item->trace.shared) {
    counters->shared_jobs++;
  } else if (result->rung == RUNG_NONE || was_made_by_plan(item)) {
    counters->compiled++;
  } else if (result->rung == RUNG_MODULE) {
    counters->module_hits++;
    record->saved.module_us += usual_us - MIN(usual_us, result->cpu_us);
  } else {
    counters->backend_hits++;
    record->saved.backend_us += usual_us;
  }
}

static struct job_record describe_job(const struct link *link,
                                      const struct job_result *result,
                                      const struct job_trace *trace) {
  static const char *const rungs[] = {[RUNG_NONE] = "none",
                                      [RUNG_LINK] = "link",
                                      [RUNG_BACKEND] = "backend",
                                      [RUNG_MODULE] = "module"};
  // A job that is shared may have begun before this link.
  int64_t started_us = MAX(trace->started_us, link->started_us);
  return (struct job_record){
      .rung = rungs[result->rung % G_N_ELEMENTS(rungs)],
      .code_obstacle = result->code_obstacle,
      .remote = trace->remote,
      .shared = trace->shared,
      .start_us = (uint64_t)(started_us - link->started_us),
      .wall_us = (uint64_t)MAX(trace->ended_us - started_us, 0),
      .cpu_us = result->cpu_us,
      .peak_bytes = result->peak_bytes,
      .input_bytes = result->input_bytes,
      .functions_reused = result->functions_reused,
      .functions_optimized = result->functions_optimized,
      .code_reused = result->code_reused,
      .code_compiled = result->code_compiled,
      .samples = {result->samples.all.at, result->samples.all.count}};
}

static void describe_link(const struct link *link, struct link_record *record) {
  static const char *const outcomes[] = {"ok", "failed", "cancelled"};
  const struct counters *own = &link->counters;
  *record = (struct link_record){
      .output = link->request.output,
      .directory = link->request.directory,
      .outcome = outcomes[own->failed_links + (2 * own->cancelled_links)],
      .error = link->failure,
      .version = JOB_VERSION,
      .started_unix_us = (uint64_t)(g_get_real_time() - g_get_monotonic_time() +
                                    link->started_us),
      .wall_us = (uint64_t)(link->ended_us - link->started_us),
      .cores = link->services->sched.budget.cores,
      .inputs = (uint32_t)link->request.inputs.count,
      .objects = (uint32_t)link->items.count,
      .counters = *own,
      .profile = link->plan_product.profile};
  record->counters.farm = link->farm;
  record->counters.links = 1;
  record->counters.link_hits = !link->plans && link_succeeded(link);
  if (link->plan_trace.ended_us) {
    record->plan = describe_job(link, &link->plan_result, &link->plan_trace);
    count_work(&record->counters, &link->plan_result, &link->plan_trace);
  }
  FOR_EACH (item, link->items)
    if ((*item)->ready)
      count_item(record, *item);
}

// Names the inputs that the baseline lacks. Thin ones go by their source files.
static void list_changed_inputs(struct chronicle *chronicle,
                                struct inquiry *inquiry) {
  enum { MAX_NAMES = 100 };
  const struct link *link = chronicle->link;
  const struct link_request *request = &link->request;
  struct arena *arena = chronicle->arena;
  g_autofree const char **sources = g_new0(const char *, request->inputs.count);
  FOR_EACH (item, link->items)
    if ((*item)->planned.input < request->inputs.count)
      sources[(*item)->planned.input] = (*item)->planned.name;
  for (size_t i = 0; i < request->inputs.count; i++) {
    const struct input *input = &request->inputs.at[i];
    if (!inquiry_is_new_input(inquiry, &input->id))
      continue;
    if (!sources[i])
      list_push(arena, inquiry->new_full_inputs, input->name);
    if (chronicle->record.changed_inputs.count < MAX_NAMES)
      list_push(arena, chronicle->record.changed_inputs,
                sources[i] ?: input->name);
  }
}

static void add_job(struct chronicle *chronicle, const struct inquiry *inquiry,
                    const struct item *item, struct module_state *state) {
  const struct link *link = chronicle->link;
  const struct job_result *result = &item->result;
  struct job_record job = describe_job(link, result, &item->trace);
  job.module = item->planned.name;
  job.object_bytes = item->receipt.object_bytes;
  if (item->planned.input < link->request.inputs.count)
    job.input = link->request.inputs.at[item->planned.input].name;
  state->decisions = baseline_decisions(item->job);
  if (result->rung != RUNG_BACKEND)
    inquiry_explain(inquiry, item->job, result, state, &job);
  // Only for a module that was compiled before is the estimate a measurement.
  if (result->rung == RUNG_NONE && inquiry_earlier(inquiry, state->name) &&
      result->functions_reused + result->code_reused)
    chronicle->record.saved.function_us +=
        item->estimate.time_us - MIN(item->estimate.time_us, result->cpu_us);
  list_push(chronicle->arena, chronicle->record.jobs, job);
}

static void describe_modules(struct chronicle *chronicle) {
  const struct link *link = chronicle->link;
  struct baseline *now = &chronicle->now;
  struct inquiry inquiry;
  FOR_EACH (input, link->request.inputs)
    list_push(chronicle->arena, now->inputs, baseline_tag(&input->id));
  inquiry_init(&inquiry, chronicle->arena, &link->request, &chronicle->before,
               now);
  if (chronicle->before.link)
    list_changed_inputs(chronicle, &inquiry);
  FOR_EACH (each, link->items) {
    const struct item *item = *each;
    struct module_state state = {item->planned.name,
                                 baseline_tag(&item->planned.key),
                                 baseline_tag(&item->key)};
    const struct module_state *earlier = inquiry_earlier(&inquiry, state.name);
    if (earlier && earlier->key == state.key)
      state.decisions = earlier->decisions;
    if (item->ready && item->runs)
      add_job(chronicle, &inquiry, item, &state);
    list_push(chronicle->arena, now->modules, state);
  }
  inquiry_fini(&inquiry);
}

// Leaves `now` without modules if the baseline says the same already.
static void compare_with_baseline(struct chronicle *chronicle) {
  const struct link *link = chronicle->link;
  struct error ignored;
  chronicle->baseline_path = baseline_path(&link->services->store.place,
                                           &link->request, chronicle->arena);
  if (archive_read(chronicle->baseline_path, &baseline_schema, chronicle->arena,
                   &chronicle->before, &ignored) < 0)
    chronicle->before = (struct baseline){0};
  chronicle->record.baseline = chronicle->before.link;
  chronicle->now = (struct baseline){
      .plan = link->plan_job.key,
      .worker = link->services->program.identity,
      .options = link->request.options,
      .files = {link->supply.files.at, link->supply.files.count}};
  if (link->plans || chronicle->now.files.count ||
      !digest_equal(&chronicle->now.plan, &chronicle->before.plan))
    describe_modules(chronicle);
}

static void keep_baseline(struct chronicle *chronicle, struct ledger *ledger) {
  const char *path = chronicle->baseline_path;
  struct error ignored;
  if (!chronicle->now.modules.count) {
    utimensat(AT_FDCWD, path, NULL, 0); // The oldest files are removed first.
    return;
  }
  chronicle->now.link = chronicle->record.id;
  ledger->history_bytes -= MIN(ledger->history_bytes, archive_disk_bytes(path));
  archive_write(path, &baseline_schema, &chronicle->now, &ignored);
  ledger->history_bytes += archive_disk_bytes(path);
}

static void enter(struct ledger *ledger, void *context) {
  struct chronicle *chronicle = context;
  struct link *link = chronicle->link;
  const struct services *services = link->services;
  const struct place *place = &services->store.place;
  if (link->is_scan) {
    counters_add(&ledger->counters, &link->counters);
    return;
  }
  describe_link(link, &chronicle->record);
  counters_add(&ledger->counters, &chronicle->record.counters);
  link->counted_as_failed = link->counters.failed_links;
  if (services->history_limit_bytes) {
    compare_with_baseline(chronicle);
    history_add(place, ledger, &chronicle->record,
                services->history_limit_bytes);
    link->record_id = chronicle->record.id;
    if (link_succeeded(link))
      keep_baseline(chronicle, ledger);
  }
  history_trim(place, ledger, services->history_limit_bytes);
}

void chronicle_write(void *context) {
  struct link *link = context;
  g_autoptr(arena_t) arena = arena_new();
  struct error ignored; // The link has not suffered.
  ledger_update(&link->services->store.place, enter,
                &(struct chronicle){link, arena}, &ignored);
}

struct amendment {
  struct link *link;
  struct arena *arena;
  struct link_report report;
};

static void enter_amendment(struct ledger *ledger, void *context) {
  struct amendment *amendment = context;
  struct link *link = amendment->link;
  bool failed = *amendment->report.error;
  ledger->counters.failed_links += failed;
  ledger->counters.failed_links -=
      MIN(ledger->counters.failed_links, link->counted_as_failed);
  link->counted_as_failed = failed;
  history_amend(&link->services->store.place, ledger, link->record_id,
                &amendment->report);
}

static void write_amendment(void *context) {
  struct amendment *amendment = context;
  struct error ignored;
  ledger_update(&amendment->link->services->store.place, enter_amendment,
                amendment, &ignored);
}

static void on_amended(void *context) {
  g_autofree struct amendment *amendment = context;
  arena_free(amendment->arena);
  link_unref(amendment->link);
}

void chronicle_amend(struct link *link, const struct link_report *report) {
  struct amendment *amendment = g_new(struct amendment, 1);
  *amendment = (struct amendment){g_rc_box_acquire(link), arena_new()};
  record_copy(&link_report_schema, report, amendment->arena,
              &amendment->report);
  serial_push(link->services->loop, &link->services->writes, write_amendment,
              on_amended, amendment);
}
