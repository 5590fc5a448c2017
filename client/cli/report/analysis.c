#include "client/cli/report/analysis.h"

#include "common/base/display.h"

#include <stdlib.h>

static uint64_t end_of(const struct job_record *job) {
  return job->start_us + job->wall_us;
}

static int in_row_order(const void *a, const void *b) {
  const struct job_record *left = ((const struct bar *)a)->job;
  const struct job_record *right = ((const struct bar *)b)->job;
  if (left->remote != right->remote)
    return left->remote - right->remote;
  return (left->start_us > right->start_us) -
         (left->start_us < right->start_us);
}

// Puts each job in the first row that is free, and adds up the memory of those
// that it overlaps.
static void lay_out(struct analysis *analysis, struct arena *arena) {
  LIST(const struct job_record *) rows = {0};
  if (analysis->bars.count)
    qsort(analysis->bars.at, analysis->bars.count, sizeof(struct bar),
          in_row_order);
  FOR_EACH (bar, analysis->bars) {
    const struct job_record *job = bar->job;
    bar->row = job->remote ? analysis->local_rows : 0;
    while (bar->row < rows.count && end_of(rows.at[bar->row]) > job->start_us)
      bar->row++;
    if (bar->row == rows.count)
      list_push(arena, rows, job);
    rows.at[bar->row] = job;
    if (job->remote)
      continue;
    analysis->local_rows = (uint32_t)rows.count;
    analysis->busy_us += job->wall_us;
    uint64_t bytes = 0;
    FOR_EACH (other, rows)
      bytes += end_of(*other) > job->start_us ? (*other)->peak_bytes : 0;
    analysis->peak_memory_bytes = MAX(analysis->peak_memory_bytes, bytes);
  }
}

static int by_name(const void *a, const void *b) {
  const struct share *left = a;
  const struct share *right = b;
  return strcmp(left->name, right->name)
             ?: g_strcmp0(left->module, right->module);
}

static int costliest_first(const void *a, const void *b) {
  uint64_t left = ((const struct share *)a)->us;
  uint64_t right = ((const struct share *)b)->us;
  return left == right ? by_name(a, b) : (left < right) - (left > right);
}

// Adds up the shares that have one name, and sorts them.
static void rank(struct shares *shares) {
  struct share *all = shares->all.at;
  if (!shares->all.count)
    return;
  qsort(all, shares->all.count, sizeof *all, by_name);
  size_t last = 0;
  for (size_t i = 1; i < shares->all.count; i++)
    if (by_name(&all[last], &all[i]) == 0)
      all[last].us += all[i].us;
    else
      all[++last] = all[i];
  shares->all.count = last + 1;
  qsort(all, shares->all.count, sizeof *all, costliest_first);
}

static void add_job(struct analysis *analysis, struct job_record *job,
                    struct arena *arena) {
  list_push(arena, analysis->bars, (struct bar){job});
  list_push(arena, analysis->modules.all,
            (struct share){job->module, NULL, job->cpu_us});
  FOR_EACH (sample, job->samples) {
    sample->function = display_symbol(arena, sample->function);
    list_push(arena, analysis->stages.all,
              (struct share){sample->stage, NULL, sample->us});
    if (*sample->pass)
      list_push(arena, analysis->passes.all,
                (struct share){sample->pass, NULL, sample->us});
    if (*sample->function)
      list_push(arena, analysis->functions.all,
                (struct share){sample->function, job->module, sample->us});
  }
}

// Jobs wait for the plan, and for nothing else but cores.
static void find_critical_path(struct shares *path,
                               const struct link_record *link,
                               struct arena *arena) {
  const struct job_record *longest = NULL;
  uint64_t last_us = end_of(&link->plan);
  FOR_EACH (job, link->jobs) {
    last_us = MAX(last_us, end_of(job));
    if (!longest || job->wall_us > longest->wall_us)
      longest = job;
  }
  if (link->plan.wall_us) {
    list_push(arena, path->all,
              (struct share){"getting the inputs", NULL, link->plan.start_us});
    list_push(arena, path->all,
              (struct share){"the thin link", NULL, link->plan.wall_us});
  }
  if (longest)
    list_push(
        arena, path->all,
        (struct share){"the longest job", longest->module, longest->wall_us});
  if (!*link->error)
    list_push(arena, path->all,
              (struct share){"checking the objects", NULL,
                             link->wall_us - MIN(link->wall_us, last_us)});
}

static void list_steps(struct shares *steps, const struct link_record *link,
                       struct arena *arena) {
  if (link->linker_before_us)
    list_push(
        arena, steps->all,
        (struct share){"the linker, before LTO", NULL, link->linker_before_us});
  FOR_EACH (step, link->steps)
    list_push(arena, steps->all,
              (struct share){step->name, NULL, step->wall_us});
  if (link->linker_after_us)
    list_push(
        arena, steps->all,
        (struct share){"the linker, after LTO", NULL, link->linker_after_us});
}

struct analysis analysis_of(struct link_record *link, struct arena *arena) {
  struct analysis analysis = {0};
  link->plan.module = "(whole program)";
  FOR_EACH (stale, link->profile.stale)
    stale->name = display_symbol(arena, stale->name);
  if (link->plan.wall_us)
    add_job(&analysis, &link->plan, arena);
  FOR_EACH (job, link->jobs)
    add_job(&analysis, job, arena);
  rank(&analysis.modules);
  rank(&analysis.functions);
  rank(&analysis.passes);
  rank(&analysis.stages);
  lay_out(&analysis, arena);
  list_steps(&analysis.steps, link, arena);
  find_critical_path(&analysis.critical_path, link, arena);
  analysis.core_use_percent =
      (uint32_t)(100 * analysis.busy_us / MAX(link->wall_us * link->cores, 1));
  return analysis;
}
