// Runs a job for a link, and says which input is at fault when it fails.
#include "daemon/link/link.h"

// Each round of included files, and each lost blob, costs a run.
enum { MAX_RUNS = 64 };

struct errand {
  struct link *link;
  struct job *job;
  uint32_t input;
  struct cost cost;
  job_done_fn *done;
  void *context;
  uint32_t runs;
  LIST(const char *) names; // Of the files that the job has asked for.
  // While a check looks for a damaged input: what went wrong at first.
  const char *first_failure;
  const struct job *first_crashed; // The job, if that was a crash.
};

static void on_job_done(void *context, const struct job_result *result,
                        const struct job_trace *trace);

static void on_farm_trouble(void *owner, const char *reason) {
  struct link *link = owner;
  if (!link->settings.of[SETTING_FALLBACK].number) {
    link_fail(link, OUTCOME_FAILED, "the farm failed, and fallback is off: %s",
              reason);
    return;
  }
  g_autofree char *text =
      g_strdup_printf("the farm failed, so its work runs here: %s", reason);
  link_send(link, MESSAGE_DIAGNOSTIC, &diagnostic_schema,
            &(struct diagnostic){SEVERITY_WARNING, text});
}

static void dispatch(struct errand *errand) {
  struct link *link = errand->link;
  const struct job *job = errand->job;
  // A client's LLVM options can start programs, as can passes such as view-cfg,
  // and a farm's workers are not confined.
  bool needs_confinement =
      link->services->program.confined &&
      (job->options.llvm_args.count || *job->options.pass_pipeline);
  if (needs_confinement || !settings_has(&link->settings, SETTING_REMOTE) ||
      (job->kind != JOB_BACKEND && job->kind != JOB_CODEGEN)) {
    sched_submit(&link->group, job, errand->cost, on_job_done, errand);
    return;
  }
  if (!link->offload)
    link->offload = offload_open(&link->services->farms, &link->settings,
                                 &link->group, &link->farm, on_farm_trouble);
  offload_submit(link->offload, job, errand->cost, on_job_done, errand);
}

// The user's name for the input that a job was reading or making.
static const char *culprit(const struct errand *errand, uint32_t module) {
  const struct link_request *request = &errand->link->request;
  const struct job *job = errand->job;
  bool own = module == 0 && errand->input != NO_INPUT;
  if (job->kind == JOB_PLAN && module < request->inputs.count)
    return request->inputs.at[module].name;
  if (module < job->modules.count && !own)
    FOR_EACH (input, request->inputs)
      if (digest_equal(&input->id, &job->modules.at[module].id))
        return input->name;
  return errand->input < request->inputs.count
             ? request->inputs.at[errand->input].name
             : request->output;
}

static void submit(void *context) {
  struct errand *errand = context;
  struct link *link = errand->link;
  struct job *job = errand->job;
  job->files.count = 0;
  FOR_EACH (name, errand->names)
    list_push(link->arena, job->files, *supply_file(link, *name));
  job->verify = link->settings.of[SETTING_VERIFY].number;
  if (errand->runs++ == MAX_RUNS)
    link_fail(
        link, OUTCOME_FAILED,
        "%s: included files nest too deeply, or keep vanishing from the cache",
        culprit(errand, NO_INPUT));
  else
    dispatch(errand);
}

// LLVM does not say which of the modules that it was merging is damaged. So
// after such a failure, a check reads them one by one.
static bool may_blame_wrongly(const struct errand *errand,
                              const struct job_result *result,
                              const struct job_trace *trace) {
  const struct job *job = errand->job;
  if (result->outcome != OUTCOME_FAILED || result->product.diagnostics.count)
    return false;
  return job->kind == JOB_PLAN ? trace->module == NO_INPUT
                               : job->kind == JOB_BACKEND;
}

static void fail(struct link *link, enum outcome outcome, const char *reason,
                 const struct job *crashed) {
  if (crashed)
    link_fail_with_bundle(link, crashed, reason);
  else
    link_fail(link, outcome, "%s", reason);
}

static void on_failure(struct errand *errand, const struct job_result *result,
                       const struct job_trace *trace) {
  struct link *link = errand->link;
  const char *failure = arena_printf(
      link->arena, "%s: %s", culprit(errand, trace->module), result->reason);
  const struct job *crashed = trace->crashed ? errand->job : NULL;
  if (may_blame_wrongly(errand, result, trace)) {
    struct job *check = arena_alloc(link->arena, 1, sizeof *check);
    *check = (struct job){.kind = JOB_CHECK,
                          .options = errand->job->options,
                          .modules = errand->job->modules};
    errand->job = check;
    errand->first_failure = failure;
    errand->first_crashed = crashed;
    errand->cost.time_us = UINT64_MAX; // It goes first.
    submit(errand);
    return;
  }
  link_send_diagnostics(link, result->product.diagnostics.at,
                        result->product.diagnostics.count);
  if (errand->first_failure && trace->module == NO_INPUT)
    fail(link, result->outcome, errand->first_failure, errand->first_crashed);
  else
    fail(link, result->outcome, failure, crashed);
}

// The module of a code generation job came from the plan, not from the client.
static bool lost_its_module(const struct job *job, const struct want *want) {
  FOR_EACH (id, want->blobs)
    if (job->kind == JOB_CODEGEN && digest_equal(id, &job->modules.at[0].id))
      return true;
  return false;
}

static void on_job_done(void *context, const struct job_result *result,
                        const struct job_trace *trace) {
  struct errand *errand = context;
  struct link *link = errand->link;
  FOR_EACH (name, result->want.names)
    list_push(link->arena, errand->names,
              arena_text(link->arena, span_of_text(*name)));
  if (lost_its_module(errand->job, &result->want))
    errand->done(errand->context,
                 &(struct job_result){.outcome = OUTCOME_UNAVAILABLE}, trace);
  else if (result->want.blobs.count || result->want.names.count)
    supply_fetch(link, &result->want, submit, errand);
  else if (result->outcome != OUTCOME_OK)
    on_failure(errand, result, trace);
  else if (errand->first_failure)
    fail(link, OUTCOME_FAILED, errand->first_failure, errand->first_crashed);
  else
    errand->done(errand->context, result, trace);
}

void jobs_run(struct link *link, struct job *job, uint32_t input,
              struct cost cost, job_done_fn *done, void *context) {
  struct errand *errand = arena_alloc(link->arena, 1, sizeof *errand);
  *errand = (struct errand){link, job, input, cost, done, context};
  if (job->kind == JOB_CODEGEN)
    link_pin(link, &job->modules.at[0].id);
  submit(errand);
}
