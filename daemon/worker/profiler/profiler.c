#include "daemon/worker/profiler/profiler.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum { SAMPLE_EVERY_US = 3000, NAMED_FUNCTIONS = 32 };

static struct activity unshared;
struct activity *activity = &unshared;

// NULL between jobs, and in the threads that some options make LLVM start.
static _Thread_local struct lane *lane;
static enum job_kind job_kind;
static int64_t sampled_us;     // By the coarse clock.
static int64_t sampled_cpu_us; // By this thread's.
static GHashTable *tally;      // Of samples, which are their own keys.
static int forks_fd = -1;      // Forks leave their samples here, as frames.

void activity_set_module(uint32_t module) {
  activity->module = module;
}

static int64_t clock_us(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return (now.tv_sec * G_USEC_PER_SEC) + (now.tv_nsec / 1000);
}

static guint sample_hash(const void *key) {
  const struct sample *sample = key;
  return (g_str_hash(sample->function) * 31) + g_str_hash(sample->pass);
}

static gboolean sample_equal(const void *a, const void *b) {
  const struct sample *left = a;
  const struct sample *right = b;
  return g_str_equal(left->function, right->function) &&
         g_str_equal(left->pass, right->pass) &&
         g_str_equal(left->stage, right->stage);
}

static void sample_free(void *data) {
  struct sample *sample = data;
  g_free((char *)sample->stage);
  g_free((char *)sample->pass);
  g_free((char *)sample->function);
  g_free(sample);
}

static void add(const struct sample *sample) {
  struct sample *known = g_hash_table_lookup(tally, sample);
  if (!known) {
    struct sample copy = {g_strdup(sample->stage), g_strdup(sample->pass),
                          g_strdup(sample->function)};
    known = g_memdup2(&copy, sizeof copy);
    g_hash_table_add(tally, known);
  }
  known->us += sample->us;
}

static void take_sample(void) {
  int64_t cpu_us = clock_us(CLOCK_THREAD_CPUTIME_ID);
  if (cpu_us > sampled_cpu_us)
    add(&(struct sample){stage_names[lane->stage], lane->pass, lane->function,
                         (uint64_t)(cpu_us - sampled_cpu_us)});
  sampled_cpu_us = cpu_us;
}

// Returns the time.
static int64_t end_step(void) {
  int64_t now_us = clock_us(CLOCK_MONOTONIC_COARSE);
  if (now_us - sampled_us >= SAMPLE_EVERY_US) {
    take_sample();
    sampled_us = now_us;
  }
  return now_us;
}

// The time since the last tick is the stage's, but says nothing of its last
// step.
static void end_stage(void) {
  lane->since_us = end_step();
  *lane->pass = *lane->function = '\0';
  take_sample();
}

static void set_text(char *field, size_t room, struct span text) {
  size_t size = MIN(text.size, room - 1);
  if (size)
    memcpy(field, text.data, size);
  field[size] = '\0';
}

void profiler_pass(struct span name) {
  if (!lane)
    return;
  end_step();
  set_text(lane->pass, sizeof lane->pass, name);
}

void profiler_function(struct span name) {
  if (!lane)
    return;
  lane->since_us = end_step();
  *lane->pass = '\0';
  set_text(lane->function, sizeof lane->function, name);
}

void profiler_stage(enum stage stage) {
  if (!lane || lane->stage == stage)
    return;
  end_stage();
  lane->stage = stage;
}

void profiler_optimized(void) {
  profiler_stage(job_kind == JOB_PLAN ? STAGE_THIN_LINK : STAGE_CODEGEN);
}

static void enter_lane(struct lane *chosen) {
  lane = chosen;
  lane->since_us = sampled_us = clock_us(CLOCK_MONOTONIC_COARSE);
  sampled_cpu_us = clock_us(CLOCK_THREAD_CPUTIME_ID);
}

void profiler_start(enum job_kind kind) {
  if (!tally) {
    tally = g_hash_table_new_full(sample_hash, sample_equal, sample_free, NULL);
    forks_fd = memfd_create("samples", MFD_CLOEXEC);
  }
  job_kind = kind;
  enter_lane(activity->lanes);
  lane->stage = STAGE_READ;
  *lane->pass = *lane->function = '\0';
}

// Empties the tally.
static struct samples drain(struct arena *arena) {
  g_autoptr(GList) keys = g_hash_table_get_keys(tally);
  struct samples borrowed = {0};
  struct samples samples;
  for (GList *each = keys; each; each = each->next)
    list_push(arena, borrowed.all, *(struct sample *)each->data);
  record_copy(&samples_schema, &borrowed, arena, &samples);
  g_hash_table_remove_all(tally);
  return samples;
}

void profiler_join(void) {
  if (!lane)
    return;
  uint32_t index = __atomic_add_fetch(&activity->forks, 1, __ATOMIC_RELAXED);
  enum stage stage = lane->stage;
  g_hash_table_remove_all(tally);
  enter_lane(index < G_N_ELEMENTS(activity->lanes) ? &activity->lanes[index]
                                                   : unshared.lanes);
  lane->stage = stage;
}

void profiler_leave(void) {
  if (!lane)
    return;
  g_autoptr(arena_t) arena = arena_new();
  struct error ignored;
  end_stage();
  struct samples samples = drain(arena);
  frame_send(forks_fd, WORKER_RESULT, &samples_schema, &samples, &ignored);
}

static void add_those_of_forks(struct arena *arena) {
  struct error end;
  struct frame frame;
  struct samples samples;
  lseek(forks_fd, 0, SEEK_SET);
  while (frame_receive(forks_fd, arena, &frame, &end) == 0 &&
         record_decode(&samples_schema, frame.body, arena, &samples, &end) == 0)
    FOR_EACH (sample, samples.all)
      add(sample);
  if (ftruncate(forks_fd, 0) == 0)
    lseek(forks_fd, 0, SEEK_SET);
}

static int longest_first(const void *a, const void *b) {
  uint64_t left = ((const struct sample *)a)->us;
  uint64_t right = ((const struct sample *)b)->us;
  return (left < right) - (left > right);
}

struct samples profiler_stop(struct arena *arena) {
  end_stage();
  lane = NULL;
  if (activity->forks)
    add_those_of_forks(arena);
  struct samples samples = drain(arena);

  FOR_EACH (sample, samples.all)
    if (*sample->function)
      add(&(struct sample){"", "", sample->function, sample->us});
  struct samples functions = drain(arena);
  if (functions.all.count <= NAMED_FUNCTIONS)
    return samples;
  qsort(functions.all.at, functions.all.count, sizeof(struct sample),
        longest_first);
  g_autoptr(GHashTable) named = g_hash_table_new(g_str_hash, g_str_equal);
  for (size_t i = 0; i < NAMED_FUNCTIONS; i++)
    g_hash_table_add(named, (char *)functions.all.at[i].function);
  FOR_EACH (sample, samples.all) {
    if (!g_hash_table_contains(named, sample->function))
      sample->function = "";
    add(sample);
  }
  return drain(arena);
}
