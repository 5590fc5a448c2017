#include "daemon/link/verify.h"

#include "daemon/link/jobs.h"
#include "daemon/link/link.h"

struct verifying {
  struct link *link;
  uint32_t shares_left;
};

// LLVM alone has done a link that is inspected.
bool verify_is_asked_for(const struct link *link) {
  return link->settings.of[SETTING_VERIFY].number &&
         !options_inspect(&link->request.options);
}

static void on_verified(void *context,
                        const struct job_result *result G_GNUC_UNUSED,
                        const struct job_trace *trace G_GNUC_UNUSED) {
  struct verifying *verifying = context;
  if (--verifying->shares_left == 0)
    stages_next(verifying->link);
}

void verify_objects(struct link *link) {
  const struct link_request *request = &link->request;
  struct job whole = {.kind = JOB_VERIFY,
                      .options = link->plan.job.options,
                      .shards = {request->shards.at, request->shards.count},
                      .has_paths = true};
  FOR_EACH (input, request->inputs)
    list_push(link->arena, whole.modules,
              (struct job_module){.name = input->name,
                                  .id = input->id,
                                  .resolutions = input->resolutions});
  struct cost cost = {UINT64_MAX, link->plan.result.peak_bytes};
  uint64_t most_bytes = 0;
  FOR_EACH (each, link->objects.all) {
    const struct link_object *object = *each;
    list_push(link->arena, whole.verification.objects,
              (struct expected_object){object->planned.task,
                                       object->planned.input, object->key});
    most_bytes = MAX(most_bytes, object->estimate.memory_bytes);
  }
  cost.memory_bytes += most_bytes;

  // Each share repeats the thin link, and runs some of the backends.
  uint32_t count = (uint32_t)MIN(link->services->sched.budget.cores,
                                 MAX(link->objects.all.count, 1));
  struct verifying *verifying = arena_alloc(link->arena, 1, sizeof *verifying);
  *verifying = (struct verifying){link, count};
  for (uint32_t share = 0; share < count && !link->finished; share++) {
    struct job *job = arena_alloc(link->arena, 1, sizeof *job);
    *job = whole;
    job->verification.share = share;
    job->verification.share_count = count;
    jobs_run(link, job, NO_INPUT, cost, on_verified, verifying);
  }
}
