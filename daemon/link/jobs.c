#include "daemon/link/jobs.h"

#include "daemon/link/crash_bundle.h"
#include "daemon/link/link.h"
#include "daemon/link/reply.h"

// Each round of included files, and each lost blob, costs a run.
enum { MAX_RUNS = 64 };

struct attempt {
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
            &(struct diagnostic){SEVERITY_NOTICE, text});
}

static void dispatch(struct attempt *attempt) {
  struct link *link = attempt->link;
  const struct job *job = attempt->job;
  // A client's LLVM options can start programs, as can passes such as view-cfg,
  // and a farm's workers are not confined.
  bool needs_confinement =
      link->services->program.confined &&
      (job->options.llvm_args.count || *job->options.pass_pipeline);
  if (needs_confinement || !settings_has(&link->settings, SETTING_REMOTE) ||
      (job->kind != JOB_BACKEND && job->kind != JOB_CODEGEN)) {
    sched_submit(&link->group, job, attempt->cost, on_job_done, attempt);
    return;
  }
  if (!link->offload)
    link->offload = offload_open(&link->services->farms, &link->settings,
                                 &link->group, &link->farm, on_farm_trouble);
  offload_submit(link->offload, job, attempt->cost, on_job_done, attempt);
}

// The user's name for the input that a job was reading or making.
static const char *culprit(const struct attempt *attempt, uint32_t module) {
  const struct link_request *request = &attempt->link->request;
  const struct job *job = attempt->job;
  bool own = module == 0 && attempt->input != NO_INPUT;
  if ((job->kind == JOB_PLAN || job->kind == JOB_VERIFY) &&
      module < request->inputs.count)
    return request->inputs.at[module].name;
  if (module < job->modules.count && !own)
    FOR_EACH (input, request->inputs)
      if (digest_equal(&input->id, &job->modules.at[module].id))
        return input->name;
  return attempt->input < request->inputs.count
             ? request->inputs.at[attempt->input].name
             : request->output;
}

static void submit(void *context) {
  struct attempt *attempt = context;
  struct link *link = attempt->link;
  struct job *job = attempt->job;
  job->files.count = 0;
  FOR_EACH (name, attempt->names)
    list_push(link->arena, job->files, *uploads_file(link, *name));
  if (attempt->runs++ == MAX_RUNS)
    link_fail(
        link, OUTCOME_FAILED,
        "%s: included files nest too deeply, or keep vanishing from the cache",
        culprit(attempt, NO_INPUT));
  else
    dispatch(attempt);
}

// LLVM does not say which of the modules that it was merging is damaged. So
// after such a failure, a check reads them one by one.
static bool may_blame_wrongly(const struct attempt *attempt,
                              const struct job_result *result,
                              const struct job_trace *trace) {
  const struct job *job = attempt->job;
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

static void on_failure(struct attempt *attempt, const struct job_result *result,
                       const struct job_trace *trace) {
  struct link *link = attempt->link;
  const char *failure = arena_printf(
      link->arena, "%s: %s", culprit(attempt, trace->module), result->reason);
  const struct job *crashed = trace->crashed ? attempt->job : NULL;
  if (may_blame_wrongly(attempt, result, trace)) {
    struct job *check = arena_alloc(link->arena, 1, sizeof *check);
    *check = (struct job){.kind = JOB_CHECK,
                          .options = attempt->job->options,
                          .modules = attempt->job->modules};
    attempt->job = check;
    attempt->first_failure = failure;
    attempt->first_crashed = crashed;
    attempt->cost.time_us = UINT64_MAX; // It goes first.
    submit(attempt);
    return;
  }
  // A linker adds nothing to LLVM's errors, so the last of them is the reason.
  const struct diagnostic *last = NULL;
  FOR_EACH (each, result->product.diagnostics)
    if (each->severity == SEVERITY_ERROR &&
        g_str_equal(result->reason, JOB_REPORTED_ERRORS))
      failure = (last = each)->text;
  FOR_EACH (each, result->product.diagnostics)
    if (each != last)
      link_send_diagnostics(link, each, 1);
  if (attempt->first_failure && trace->module == NO_INPUT)
    fail(link, result->outcome, attempt->first_failure, attempt->first_crashed);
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
  struct attempt *attempt = context;
  struct link *link = attempt->link;
  FOR_EACH (name, result->want.names)
    list_push(link->arena, attempt->names,
              arena_text(link->arena, span_of_text(*name)));
  attempt->job->options.has_short_pointers ^= result->has_other_pointers;
  if (lost_its_module(attempt->job, &result->want))
    attempt->done(attempt->context,
                  &(struct job_result){.outcome = OUTCOME_UNAVAILABLE}, trace);
  else if (result->want.blobs.count || result->want.names.count ||
           result->has_other_pointers)
    uploads_fetch(link, &result->want, submit, attempt);
  else if (result->outcome != OUTCOME_OK)
    on_failure(attempt, result, trace);
  else if (attempt->first_failure)
    fail(link, OUTCOME_FAILED, attempt->first_failure, attempt->first_crashed);
  else
    attempt->done(attempt->context, result, trace);
}

void jobs_run(struct link *link, struct job *job, uint32_t input,
              struct cost cost, job_done_fn *done, void *context) {
  struct attempt *attempt = arena_alloc(link->arena, 1, sizeof *attempt);
  *attempt = (struct attempt){link, job, input, cost, done, context};
  if (job->kind == JOB_CODEGEN)
    link_pin(link, &job->modules.at[0].id);
  submit(attempt);
}
