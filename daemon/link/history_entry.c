#include "daemon/link/history_entry.h"

#include "common/records/record_file.h"
#include "daemon/history/reasons.h"
#include "daemon/link/link.h"
#include "daemon/loop/serial.h"

#include <fcntl.h>
#include <sys/stat.h>

struct draft {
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
static bool was_made_by_plan(const struct link_object *object) {
  return object->planned.input == NO_INPUT && !object->planned.weight;
}

static void count_object(struct link_record *record,
                         const struct link_object *object) {
  struct counters *counters = &record->counters;
  const struct job_result *result = &object->result;
  uint64_t usual_us = object->estimate.time_us;
  record->text.total += object->info.text.total;
  record->text.hot += object->info.text.hot;
  record->text.cold += object->info.text.cold;
  if (counters->link_hits) {
    record->saved.link_us += usual_us;
    return;
  }
  count_work(counters, result, &object->trace);
  if (object->trace.shared) {
    counters->shared_jobs++;
  } else if (result->level == LEVEL_NONE || was_made_by_plan(object)) {
    counters->compiled++;
  } else if (result->level == LEVEL_MODULE) {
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
  static const char *const levels[] = {[LEVEL_NONE] = "none",
                                       [LEVEL_LINK] = "link",
                                       [LEVEL_BACKEND] = "backend",
                                       [LEVEL_MODULE] = "module"};
  // A job that is shared may have begun before this link.
  int64_t started_us = MAX(trace->started_us, link->started_us);
  return (struct job_record){
      .rung = levels[result->level % G_N_ELEMENTS(levels)],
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
      .linker_before_us = link->request.elapsed_us,
      .steps = {link->stages.times.at, link->stages.times.count},
      .cores = link->services->sched.budget.cores,
      .inputs = (uint32_t)link->request.inputs.count,
      .objects = (uint32_t)link->objects.all.count,
      .counters = *own,
      .profile = link->plan.product.profile};
  record->counters.farm = link->farm;
  record->counters.links = 1;
  record->counters.link_hits = !link->plan.runs && link_succeeded(link);
  if (link->plan.trace.ended_us) {
    record->plan = describe_job(link, &link->plan.result, &link->plan.trace);
    count_work(&record->counters, &link->plan.result, &link->plan.trace);
  }
  FOR_EACH (object, link->objects.all)
    if ((*object)->ready)
      count_object(record, *object);
}

// Names the inputs that the baseline lacks. Thin ones go by their source files.
static void list_changed_inputs(struct draft *draft,
                                struct comparison *comparison) {
  enum { MAX_NAMES = 100 };
  const struct link *link = draft->link;
  const struct link_request *request = &link->request;
  struct arena *arena = draft->arena;
  g_autofree const char **sources = g_new0(const char *, request->inputs.count);
  FOR_EACH (object, link->objects.all)
    if ((*object)->planned.input < request->inputs.count)
      sources[(*object)->planned.input] = (*object)->planned.name;
  for (size_t i = 0; i < request->inputs.count; i++) {
    const struct input *input = &request->inputs.at[i];
    if (!comparison_is_new_input(comparison, &input->id))
      continue;
    if (!sources[i])
      list_push(arena, comparison->new_full_inputs, input->name);
    if (draft->record.changed_inputs.count < MAX_NAMES)
      list_push(arena, draft->record.changed_inputs, sources[i] ?: input->name);
  }
}

static void add_job(struct draft *draft, const struct comparison *comparison,
                    const struct link_object *object,
                    struct module_state *state) {
  const struct link *link = draft->link;
  const struct job_result *result = &object->result;
  struct job_record job = describe_job(link, result, &object->trace);
  job.module = object->planned.name;
  job.object_bytes = object->info.object_bytes;
  if (object->planned.input < link->request.inputs.count)
    job.input = link->request.inputs.at[object->planned.input].name;
  state->decisions = baseline_decisions(object->job);
  if (result->level != LEVEL_BACKEND)
    comparison_explain(comparison, object->job, result, state, &job);
  // Only for a module that was compiled before is the estimate a measurement.
  if (result->level == LEVEL_NONE &&
      comparison_earlier(comparison, state->name) &&
      result->functions_reused + result->code_reused)
    draft->record.saved.function_us +=
        object->estimate.time_us -
        MIN(object->estimate.time_us, result->cpu_us);
  list_push(draft->arena, draft->record.jobs, job);
}

static void describe_modules(struct draft *draft) {
  const struct link *link = draft->link;
  struct baseline *now = &draft->now;
  struct comparison comparison;
  FOR_EACH (input, link->request.inputs)
    list_push(draft->arena, now->inputs, baseline_tag(&input->id));
  comparison_init(&comparison, draft->arena, &link->request, &draft->before,
                  now);
  if (draft->before.link)
    list_changed_inputs(draft, &comparison);
  FOR_EACH (each, link->objects.all) {
    const struct link_object *object = *each;
    struct module_state state = {object->planned.name,
                                 baseline_tag(&object->planned.key),
                                 baseline_tag(&object->key)};
    const struct module_state *earlier =
        comparison_earlier(&comparison, state.name);
    if (earlier && earlier->key == state.key)
      state.decisions = earlier->decisions;
    if (object->ready && object->runs)
      add_job(draft, &comparison, object, &state);
    list_push(draft->arena, now->modules, state);
  }
  comparison_fini(&comparison);
}

// Leaves `now` without modules if the baseline says the same already.
static void compare_with_baseline(struct draft *draft) {
  const struct link *link = draft->link;
  struct error ignored;
  draft->baseline_path =
      baseline_path(&link->services->store.dir, &link->request, draft->arena);
  if (record_file_read(draft->baseline_path, &baseline_schema, draft->arena,
                       &draft->before, &ignored) < 0)
    draft->before = (struct baseline){0};
  draft->record.baseline = draft->before.link;
  draft->now = (struct baseline){
      .plan = link->plan.job.key,
      .worker = link->services->program.identity,
      .options = link->request.options,
      .files = {link->uploads.files.at, link->uploads.files.count}};
  if (link->plan.runs || draft->now.files.count ||
      !digest_equal(&draft->now.plan, &draft->before.plan))
    describe_modules(draft);
}

static void keep_baseline(struct draft *draft, struct totals *totals) {
  const char *path = draft->baseline_path;
  struct error ignored;
  if (!draft->now.modules.count) {
    utimensat(AT_FDCWD, path, NULL, 0); // The oldest files are removed first.
    return;
  }
  draft->now.link = draft->record.id;
  totals->history_bytes -=
      MIN(totals->history_bytes, record_file_disk_bytes(path));
  record_file_write(path, &baseline_schema, &draft->now, &ignored);
  totals->history_bytes += record_file_disk_bytes(path);
}

static void enter(struct totals *totals, void *context) {
  struct draft *draft = context;
  struct link *link = draft->link;
  const struct services *services = link->services;
  const struct cache_dir *cache = &services->store.dir;
  if (link->is_scan) {
    counters_add(&totals->counters, &link->counters);
    return;
  }
  describe_link(link, &draft->record);
  counters_add(&totals->counters, &draft->record.counters);
  link->history_entry.counted_as_failed = link->counters.failed_links;
  if (services->history_limit_bytes) {
    compare_with_baseline(draft);
    history_add(cache, totals, &draft->record, services->history_limit_bytes);
    link->history_entry.id = draft->record.id;
    if (link_succeeded(link))
      keep_baseline(draft, totals);
  }
  history_trim(cache, totals, services->history_limit_bytes);
}

void history_entry_write(void *link) {
  g_autoptr(arena_t) arena = arena_new();
  struct error ignored; // The link has not suffered.
  totals_update(&((struct link *)link)->services->store.dir, enter,
                &(struct draft){link, arena}, &ignored);
}

struct amendment {
  struct link *link;
  struct arena *arena;
  struct link_report report;
};

static void enter_amendment(struct totals *totals, void *context) {
  struct amendment *amendment = context;
  struct link *link = amendment->link;
  bool failed = *amendment->report.error;
  totals->counters.failed_links += failed;
  totals->counters.failed_links -=
      MIN(totals->counters.failed_links, link->history_entry.counted_as_failed);
  link->history_entry.counted_as_failed = failed;
  history_amend(&link->services->store.dir, totals, link->history_entry.id,
                &amendment->report);
}

static void write_amendment(void *context) {
  struct amendment *amendment = context;
  struct error ignored;
  totals_update(&amendment->link->services->store.dir, enter_amendment,
                amendment, &ignored);
}

static void on_amended(void *context) {
  g_autofree struct amendment *amendment = context;
  arena_free(amendment->arena);
  link_unref(amendment->link);
}

void history_entry_amend(struct link *link, const struct link_report *report) {
  struct amendment *amendment = g_new(struct amendment, 1);
  *amendment = (struct amendment){g_rc_box_acquire(link), arena_new()};
  record_copy(&link_report_schema, report, amendment->arena,
              &amendment->report);
  serial_push(link->services->loop, &link->services->writes, write_amendment,
              on_amended, amendment);
}
