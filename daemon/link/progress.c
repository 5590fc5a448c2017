#include "daemon/link/progress.h"

#include "daemon/link/link.h"
#include "daemon/link/reply.h"

static struct progress count_jobs(const struct link *link) {
  const struct group *group = &link->group;
  return (struct progress){
      .done = (uint32_t)(link->objects.all.count -
                         MIN(link->objects.pending, link->objects.all.count)),
      .total = (uint32_t)link->objects.all.count,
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

static uint32_t running_on_farm(const struct link *link) {
  g_autoptr(arena_t) arena = arena_new();
  struct farm_jobs jobs = offload_jobs(link->offload, arena);
  uint32_t count = 0;
  FOR_EACH (job, jobs.all)
    count += job->started_us != 0;
  return count;
}

struct progress link_progress(const struct link *link) {
  struct progress now = count_jobs(link);
  // The jobs that are done show how far off the estimates are.
  double estimated_us = 1;
  double actual_us = 1;
  double left_us = 0;
  FOR_EACH (each, link->objects.all) {
    const struct link_object *object = *each;
    if (!object->ready) {
      left_us += (double)object->estimate.time_us;
    } else if (object->runs) {
      estimated_us += (double)object->estimate.time_us;
      actual_us += (double)(object->trace.ended_us - object->trace.started_us);
    }
  }
  now.remaining_ms =
      (uint64_t)(left_us * actual_us / estimated_us /
                 MAX(now.running + running_on_farm(link), 1) / 1000);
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
  // An estimate looks at every object, which is too much work for each job.
  now.remaining_ms = link->progress.remaining_ms;
  link->progress = always ? link_progress(link) : now;
  link_send(link, MESSAGE_PROGRESS, &progress_schema, &link->progress);
}
