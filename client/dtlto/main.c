// ltod-dtlto: the distributor that lld hands its ThinLTO backends to.
#include "client/backend/driver.h"
#include "client/dtlto/job_file.h"
#include "client/dtlto/linker_options.h"
#include "client/dtlto/plain_command.h"
#include "common/base/io.h"

#include <locale.h>
#include <stdio.h>

#define PROGRAM "ltod-dtlto"

static void run_compiler(void *data, void *failures) {
  const struct batch_job *job = data;
  g_autoptr(arena_t) arena = arena_new();
  g_autoptr(GError) failure = NULL;
  int status = 0;
  if (g_atomic_int_get((int *)failures) ||
      (g_spawn_sync(NULL, driver_argv(job->command, arena), NULL,
                    G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, NULL, &status,
                    &failure) &&
       g_spawn_check_wait_status(status, &failure)))
    return;
  g_atomic_int_inc((int *)failures);
  ltod_report_to_stderr(
      PROGRAM, LTOD_ERROR,
      arena_printf(arena, "%s: %s", job->input, failure->message));
}

// lld cannot take its backends back, so the toolchain's compiler runs them.
static bool run_compilers(const struct batch *batch) {
  uint64_t jobs = batch->settings->of[SETTING_JOBS].number;
  int failures = 0;
  GThreadPool *pool = g_thread_pool_new(
      run_compiler, &failures,
      (int)MIN(jobs ?: UINT64_MAX, g_get_num_processors()), false, NULL);
  FOR_EACH (job, batch->jobs)
    g_thread_pool_push(pool, job, NULL);
  g_thread_pool_free(pool, false, true);
  return !failures;
}

static int parse_arguments(char **argv, struct settings *settings,
                           const char **path, struct error *err) {
  gboolean version = false;
  g_autoptr(GOptionContext) context = g_option_context_new("JOBS.json");
  g_option_context_set_summary(
      context,
      "Runs lld's ThinLTO backends through ltod. To use it, link with\n"
      "  clang -flto=thin -fuse-ld=lld "
      "-fthinlto-distributor=$(command -v " PROGRAM ")");
  g_option_context_add_main_entries(
      context,
      (GOptionEntry[]){
          {"version", 0, 0, G_OPTION_ARG_NONE, &version, "Show the version"},
          {0}},
      NULL);
  g_option_context_add_group(context, settings_option_group(settings));
  g_auto(GStrv) words = g_strdupv(argv);
  g_autoptr(GError) failure = NULL;
  if (!g_option_context_parse_strv(context, &words, &failure))
    return error_set(err, "%s", failure->message);
  if (version)
    return puts(PROGRAM " " LTOD_VERSION);
  if (g_strv_length(words) != 2)
    return error_set(err, "expected one job file from lld; try --help");
  *path = arena_text(settings->arena, span_of_text(words[1]));
  return 0;
}

static int read_jobs(char **argv, struct settings *settings,
                     struct batch *batch, struct error *err) {
  const char *path = NULL;
  if (parse_arguments(argv, settings, &path, err) < 0)
    return -1;
  if (!path)
    return 0;
  struct error cause;
  g_autoptr(GBytes) text = io_read_file(path, err);
  if (!text)
    return -1;
  if (job_file_read(span_of_bytes(text), settings->arena, batch, &cause) < 0)
    return error_set(err, "%s is not a job file of lld: %s", path, cause.text);
  linker_options_recover(batch, settings->arena);
  if (batch->jobs.count)
    batch->first_arguments =
        plain_command_expand(batch->jobs.at, settings->arena);
  return 0;
}

int main(int argc G_GNUC_UNUSED, char **argv) {
  setlocale(LC_CTYPE, ""); // GLib converts its messages.
  g_autoptr(arena_t) arena = arena_new();
  struct settings settings;
  struct batch batch = {PROGRAM, .settings = &settings};
  struct error err;
  if (settings_load(&settings, arena, &err) < 0 ||
      read_jobs(argv, &settings, &batch, &err) < 0) {
    ltod_report_to_stderr(PROGRAM, LTOD_ERROR, err.text);
    return 1;
  }
  enum ltod_status status = batch.jobs.count ? batch_run(&batch) : LTOD_OK;
  return status == LTOD_UNSUPPORTED ? !run_compilers(&batch)
                                    : status != LTOD_OK;
}
