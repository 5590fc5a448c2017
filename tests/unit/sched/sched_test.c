// The scheduler, with workers that are only records of what they were sent.
#include "daemon/sched/sched.h"
#include "tests/unit/unit.h"

enum { MIB = 1 << 20 };

static uv_loop_t loop;
static struct sched sched;
static struct arena *arena;
static struct group links[3];
static GString *sent;  // The one-letter names of jobs, as they were started.
static GString *ended; // The same as they were answered, each with its outcome.
static unsigned kills;

int worker_start(uv_loop_t *loop G_GNUC_UNUSED,
                 const struct worker_program *program G_GNUC_UNUSED,
                 const struct worker_events *events, void *owner,
                 struct worker **out, struct error *err G_GNUC_UNUSED) {
  *out = arena_alloc(arena, 1, sizeof **out);
  **out = (struct worker){.events = events,
                          .owner = owner,
                          .activity =
                              arena_alloc(arena, 1, sizeof(struct activity))};
  return 0;
}

void worker_send(struct worker *worker G_GNUC_UNUSED, const struct job *job) {
  g_string_append(sent, job->output);
}

void worker_watch(struct worker *worker G_GNUC_UNUSED,
                  struct memory_limit limit G_GNUC_UNUSED) {}

void worker_dismiss(struct worker *worker) {
  worker->leaving = true;
}

void worker_kill(struct worker *worker) {
  kills++;
  worker_dismiss(worker);
}

char *worker_describe_end(const struct worker *worker G_GNUC_UNUSED) {
  return g_strdup("it ended");
}

static void on_change(void *owner G_GNUC_UNUSED) {}

static void on_done(void *name, const struct job_result *result,
                    const struct job_trace *trace) {
  g_string_append_printf(ended, "%s%s%s", (const char *)name,
                         result->outcome == OUTCOME_OK ? "" : "!",
                         trace->shared ? "=" : "");
}

// Links 0 and 1 come from one machine, and link 2 from another.
static void start(const char *cores, const char *memory) {
  struct settings settings;
  struct error err;
  arena = arena_new();
  sent = g_string_new(NULL);
  ended = g_string_new(NULL);
  kills = 0;
  settings_init(&settings, arena);
  assert_int_equal(settings_set(&settings, "cores", cores, "", &err), 0);
  assert_int_equal(settings_set(&settings, "memory", memory, "", &err), 0);
  uv_loop_init(&loop);
  sched_init(&sched, &loop, NULL, &settings);
  for (size_t i = 0; i < G_N_ELEMENTS(links); i++) {
    links[i] = (struct group){.peer = i < 2 ? "near" : "far",
                              .limit = UINT32_MAX,
                              .on_change = on_change};
    group_open(&links[i], &sched);
  }
}

static int stop(void **state G_GNUC_UNUSED) {
  for (size_t i = 0; i < G_N_ELEMENTS(links); i++)
    group_close(&links[i]);
  bool is_balanced = !sched.used.cores && !sched.used.memory_bytes;
  sched_close(&sched);
  uv_run(&loop, UV_RUN_DEFAULT);
  g_queue_clear(&sched.workers);
  g_string_free(sent, true);
  g_string_free(ended, true);
  arena_free(arena);
  return is_balanced ? uv_loop_close(&loop) : -1;
}

static struct ticket *submit(size_t link, const char *name, uint64_t time_us,
                             uint64_t memory_mib) {
  struct job job = {.kind = JOB_BACKEND,
                    .output = name,
                    .key = digest_of(span_of_text(name))};
  return sched_submit(&links[link], &job,
                      (struct cost){time_us, memory_mib * MIB}, on_done,
                      (void *)name);
}

static const char *started(void) {
  uv_run(&loop, UV_RUN_NOWAIT);
  return sent->str;
}

static struct worker *worker_of(const char *name) {
  struct worker *found = NULL;
  for (GList *each = sched.workers.head; each; each = each->next) {
    struct worker *worker = each->data;
    if (worker->task && g_str_equal(task_job(worker->task)->output, name))
      found = worker;
  }
  g_assert(found);
  return found;
}

static void succeed(const char *name) {
  struct worker *worker = worker_of(name);
  worker->events->on_result(worker, &(struct job_result){OUTCOME_OK});
}

static void die(struct worker *worker, int signal) {
  worker->exit_signal = signal;
  worker->events->on_gone(worker);
}

TEST(the_longest_job_goes_first) {
  start("2", "1G");
  submit(0, "a", 1, 1);
  submit(0, "b", 3, 1);
  submit(0, "c", 2, 1);
  assert_string_equal(started(), "bc");
  succeed("c");
  assert_string_equal(started(), "bca");
  assert_int_equal(sched.workers.length, 2);
}

TEST(machines_share_the_cores_and_then_their_links) {
  start("4", "1G");
  submit(0, "a", 9, 1);
  submit(0, "b", 8, 1);
  submit(1, "m", 7, 1);
  submit(1, "n", 6, 1);
  submit(2, "x", 2, 1);
  submit(2, "y", 1, 1);
  assert_string_equal(started(), "axmy");
}

TEST(a_link_keeps_to_its_limit) {
  start("4", "1G");
  group_set_limit(&links[0], 1);
  submit(0, "a", 2, 1);
  submit(0, "b", 1, 1);
  assert_string_equal(started(), "a");
  group_set_limit(&links[0], 2);
  assert_string_equal(started(), "ab");
}

TEST(a_job_over_the_memory_budget_runs_alone) {
  start("4", "100M");
  submit(0, "a", 4, 60);
  submit(0, "b", 3, 40);
  submit(0, "c", 2, 500);
  submit(0, "d", 1, 1);
  assert_string_equal(started(), "ab");
  succeed("a");
  assert_string_equal(started(), "ab");
  succeed("b");
  assert_string_equal(started(), "abc");
  succeed("c");
  assert_string_equal(started(), "abcd");
}

TEST(a_worker_that_has_grown_large_leaves) {
  start("2", "100M");
  submit(0, "a", 1, 1);
  started();
  struct worker *worker = worker_of("a");
  worker->events->on_result(worker,
                            &(struct job_result){.peak_bytes = 60ULL * MIB});
  assert_true(worker->leaving);
}

TEST(identical_jobs_run_once) {
  start("2", "1G");
  submit(0, "a", 1, 1);
  submit(1, "a", 1, 1);
  assert_string_equal(started(), "a");
  succeed("a");
  assert_string_equal(ended->str, "aa=");
}

TEST(a_job_stops_when_its_last_link_has_left) {
  start("1", "1G");
  struct ticket *first = submit(0, "a", 2, 1);
  submit(1, "a", 2, 1);
  assert_string_equal(started(), "a");
  submit(2, "b", 1, 1);
  sched_cancel(first);
  assert_int_equal(kills, 0);
  group_close(&links[1]);
  assert_int_equal(kills, 1);
  assert_string_equal(started(), "ab");
  assert_string_equal(ended->str, "");
}

TEST(a_killed_job_runs_once_more_and_alone) {
  start("2", "1G");
  submit(0, "a", 3, 1);
  submit(0, "b", 2, 1);
  submit(0, "c", 1, 1);
  started();
  die(worker_of("a"), SIGKILL);
  assert_string_equal(started(), "ab");
  succeed("b");
  assert_string_equal(started(), "aba");
  die(worker_of("a"), SIGKILL);
  assert_string_equal(ended->str, "ba!");
  assert_string_equal(started(), "abac");
}

TEST(a_job_over_its_own_limit_does_not_run_again) {
  start("2", "1G");
  submit(0, "a", 1, 1);
  started();
  worker_of("a")->over_limit = "too much";
  die(worker_of("a"), SIGKILL);
  assert_string_equal(ended->str, "a!");
}

TEST(only_cores_that_nobody_waits_for_are_lent) {
  start("3", "100M");
  submit(0, "a", 2, 60);
  struct ticket *waiting = submit(0, "b", 1, 60);
  started();
  struct worker *worker = worker_of("a");
  assert_int_equal(worker->events->on_borrow(worker, 8), 0);
  sched_cancel(waiting);
  assert_int_equal(worker->events->on_borrow(worker, 8), 2);
  succeed("a");
  assert_int_equal(sched.used.cores, 0);
}

int main(void) {
#define SCHED_TEST(test) cmocka_unit_test_teardown(test, stop)
  const struct CMUnitTest tests[] = {
      SCHED_TEST(the_longest_job_goes_first),
      SCHED_TEST(machines_share_the_cores_and_then_their_links),
      SCHED_TEST(a_link_keeps_to_its_limit),
      SCHED_TEST(a_job_over_the_memory_budget_runs_alone),
      SCHED_TEST(a_worker_that_has_grown_large_leaves),
      SCHED_TEST(identical_jobs_run_once),
      SCHED_TEST(a_job_stops_when_its_last_link_has_left),
      SCHED_TEST(a_killed_job_runs_once_more_and_alone),
      SCHED_TEST(a_job_over_its_own_limit_does_not_run_again),
      SCHED_TEST(only_cores_that_nobody_waits_for_are_lent),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
