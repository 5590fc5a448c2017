// ltod-replay: runs a bundle's job in a worker with an empty, private store.
// `ltod replay` starts it, with the bundle's path and then the settings.
#include "common/base/display.h"
#include "common/base/io.h"
#include "common/records/bundle.h"
#include "common/records/record_file.h"
#include "daemon/sched/sched.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

enum { LOOK_MS = 50, REPORT_US = 5 * G_USEC_PER_SEC };

struct replay {
  struct settings settings;
  struct bundle bundle;
  struct store store;
  struct worker_program program;
  struct sched sched;
  struct group group;
  const struct task *task;
  uv_timer_t timer;
  uv_signal_t signals[3];
  uint64_t reported_us;
  int rc;
  struct error *err;
};

static void end(struct replay *replay, int rc) {
  replay->rc = rc;
  group_close(&replay->group);
  sched_close(&replay->sched);
  uv_close((uv_handle_t *)&replay->timer, NULL);
  for (size_t i = 0; i < G_N_ELEMENTS(replay->signals); i++)
    uv_close((uv_handle_t *)&replay->signals[i], NULL);
}

static void print_lines(FILE *out, const char *text) {
  g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
  for (char **line = lines; *line; line++)
    display_line(out, "%s", *line);
}

static void print_success(struct arena *arena,
                          const struct job_result *result) {
  const struct sample *longest = NULL;
  FOR_EACH (sample, result->samples.all)
    if (!longest || sample->us > longest->us)
      longest = sample;
  display_line(stdout,
               "The job succeeded, with %s of CPU time and %s of memory.",
               display_time(result->cpu_us).text,
               display_bytes(result->peak_bytes).text);
  if (longest)
    display_line(stdout, "The costliest step took %s: %s",
                 display_time(longest->us).text,
                 sample_describe(arena, longest));
}

static void on_done(void *context, const struct job_result *result,
                    const struct job_trace *trace G_GNUC_UNUSED) {
  struct replay *replay = context;
  int rc = 0;
  FOR_EACH (diagnostic, result->product.diagnostics)
    print_lines(stderr, diagnostic->text);
  if (result->want.names.count || result->want.blobs.count)
    rc =
        error_set(replay->err,
                  "the job got further than before, and needs %s, which is "
                  "not in the bundle",
                  result->want.names.count ? *result->want.names.at : "a file");
  else if (result->outcome != OUTCOME_OK)
    rc = error_set(replay->err, "%s", result->reason);
  else
    print_success(replay->settings.arena, result);
  end(replay, rc);
}

static void on_timer(uv_timer_t *timer) {
  struct replay *replay = timer->data;
  const struct task *task = replay->task;
  if (!task->worker)
    return;
  g_autoptr(arena_t) arena = arena_new();
  struct sample place = activity_look(task->worker->activity, arena);
  uint64_t elapsed_us = (uint64_t)(g_get_monotonic_time() - task->started_us);
  uint64_t limit_ms = replay->settings.of[SETTING_TIME_LIMIT].number;
  if (limit_ms && elapsed_us / 1000 >= limit_ms) {
    end(replay, error_set(replay->err, "over the time limit of %s, in %s",
                          display_time(limit_ms * 1000).text,
                          sample_describe(arena, &place)));
  } else if (elapsed_us >= replay->reported_us + REPORT_US) {
    replay->reported_us = elapsed_us;
    display_line(stderr, "After %s, process %d is in %s",
                 display_time(elapsed_us).text, task->worker->process.pid,
                 sample_describe(arena, &place));
  }
}

static void on_signal(uv_signal_t *handle, int number) {
  struct replay *replay = handle->data;
  end(replay, error_set(replay->err, "%s", g_strsignal(number)));
}

static void on_change(void *owner G_GNUC_UNUSED) {}

static int run_job(struct replay *replay) {
  static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
  uv_loop_t *loop = uv_default_loop();
  signal(SIGPIPE, SIG_IGN);
  sched_init(&replay->sched, loop, &replay->program, &replay->settings);
  replay->group =
      (struct group){.peer = "", .limit = 1, .on_change = on_change};
  group_open(&replay->group, &replay->sched);
  replay->task = sched_submit(&replay->group, &replay->bundle.job,
                              (struct cost){0}, on_done, replay)
                     ->task;
  replay->timer.data = replay;
  uv_timer_init(loop, &replay->timer);
  uv_timer_start(&replay->timer, on_timer, LOOK_MS, LOOK_MS);
  for (size_t i = 0; i < G_N_ELEMENTS(signals); i++) {
    replay->signals[i].data = replay;
    uv_signal_init(loop, &replay->signals[i]);
    uv_signal_start(&replay->signals[i], on_signal, signals[i]);
  }
  uv_run(loop, UV_RUN_DEFAULT);
  return replay->rc;
}

static int replay_in_store(struct replay *replay, struct error *err) {
  FOR_EACH (blob, replay->bundle.blobs)
    if (store_put(&replay->store, ENTRY_BLOB, &blob->id, blob->data,
                  span_of(NULL, 0), err) < 0)
      return -1;
  if (worker_program_open(&replay->program, replay->store.dir.fd, err) < 0)
    return -1;
  auto_fd program = replay->program.fd;
  if (!digest_equal(&replay->program.identity, &replay->bundle.worker))
    display_line(stdout, "The bundle is from another worker, of %s.",
                 replay->bundle.version);
  fflush(stdout);
  return run_job(replay);
}

static int replay_bundle(char **argv, struct arena *arena, struct error *err) {
  struct replay replay = {.err = err};
  if (!argv[0] || !argv[1])
    return error_set(err, "ltod-replay is started by `ltod replay`");
  if (settings_load(&replay.settings, arena, err) < 0 ||
      record_file_read(argv[1], &bundle_schema, arena, &replay.bundle, err) < 0)
    return -1;
  for (char **setting = argv + 2; *setting; setting++)
    if (settings_import(&replay.settings, *setting, err) < 0)
      return -1;
  display_line(stdout, "The link failed with this:");
  print_lines(stdout, replay.bundle.error);
  g_autofree char *dir = io_make_temporary_dir(NULL, err);
  if (!dir)
    return -1;
  int rc = store_open(&replay.store, dir, err);
  if (rc == 0) {
    rc = replay_in_store(&replay, err);
    store_fini(&replay.store);
  }
  io_remove_tree(dir);
  return rc;
}

int main(int argc G_GNUC_UNUSED, char **argv) {
  g_autoptr(arena_t) arena = arena_new();
  struct error err;
  if (replay_bundle(argv, arena, &err) == 0)
    return EXIT_SUCCESS;
  fflush(stdout);
  display_line(stderr, "ltod: %s", err.text);
  return EXIT_FAILURE;
}
