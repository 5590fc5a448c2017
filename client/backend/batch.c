#include "client/backend/batch.h"

#include "client/backend/driver.h"
#include "client/backend/translation.h"
#include "common/base/mapping.h"
#include "common/formats/bitcode.h"
#include "common/formats/shard_index.h"

// What the compiler makes of one command.
struct meaning {
  text_list command;
  struct arena *arena;
  struct driver_answer answer; // The driver is not asked if it has arguments.
  struct translation translation;
  bool is_understood;
  struct error obstacle;
};

struct session {
  const struct batch *batch;
  struct arena *arena;
  struct ltod_link *link;
  struct meaning first;
  text_list warnings; // They wait until it is known what clang would do.
  const char **outputs;
};

static void on_report(void *context, enum ltod_severity severity,
                      const char *text) {
  struct session *session = context;
  if (severity == LTOD_WARNING)
    list_push(session->arena, session->warnings,
              arena_text(session->arena, span_of_text(text)));
  else
    ltod_report_to_stderr((void *)session->batch->program, severity, text);
}

static void *understand(void *context) {
  struct meaning *meaning = context;
  struct driver_answer *answer = &meaning->answer;
  meaning->is_understood =
      (answer->arguments.count ||
       driver_ask(meaning->command, meaning->arena, answer,
                  &meaning->obstacle) == 0) &&
      translation_make(answer->arguments, meaning->arena, &meaning->translation,
                       &meaning->obstacle) == 0;
  return NULL;
}

// Build systems run a backend command for every input of a link. For one that
// the thin link dropped, or that is not thin bitcode, clang does no backend.
static bool is_backend(const struct translation *files, struct arena *arena) {
  struct error ignored; // The compiler or the link will report it.
  struct shard_index index;
  g_autoptr(GBytes) input = mapping_of_file(files->input, &ignored);
  g_autoptr(GBytes) shard = mapping_of_file(files->index, &ignored);
  if (!input || !shard)
    return true;
  if (!g_bytes_get_size(shard) || !bitcode_has_magic(span_of_bytes(input)))
    return false;
  return shard_index_read(span_of_bytes(shard), NULL, arena, &index, &ignored) <
             0 ||
         index.paths.count;
}

static enum ltod_status open_link(struct session *session, const char *name) {
  const struct settings *settings = session->batch->settings;
  session->link = ltod_link_new(name, on_report, session);
  enum ltod_status status = session->link ? LTOD_OK : LTOD_FAILED;
  for (enum setting i = 0; status == LTOD_OK && i < SETTING_COUNT; i++)
    if (settings->of[i].origin)
      status = ltod_link_set(session->link, setting_table[i].name,
                             settings->of[i].text);
  return status;
}

// The daemon starts and the inputs are hashed while the compiler is asked.
static enum ltod_status begin_known(struct session *session) {
  GThread *asking = g_thread_new("driver", understand, &session->first);
  enum ltod_status status = open_link(session, session->batch->name);
  struct ltod_input *input = NULL;
  FOR_EACH (job, session->batch->jobs)
    if (status == LTOD_OK)
      status = ltod_link_open_file(session->link, job->input, &input);
  g_thread_join(asking);
  return status;
}

static enum ltod_status begin_unknown(struct session *session) {
  const struct meaning *first = &session->first;
  understand(&session->first);
  if (first->is_understood && !is_backend(&first->translation, session->arena))
    return LTOD_UNSUPPORTED;
  return open_link(session,
                   first->is_understood ? first->translation.output : "");
}

static const char *stem_of(const char *path, struct arena *arena) {
  g_autofree char *name = g_path_get_basename(path);
  const char *dot = strrchr(name, '.');
  return arena_text(arena,
                    span_of(name, dot ? (size_t)(dot - name) : strlen(name)));
}

// clang names side files after the output. This turns the names that it gave
// for the first job into those for `job`, and fails for any other kind of name.
static bool rename_side_files(struct translation *files,
                              const struct batch_job *job,
                              struct arena *arena) {
  const char **names[] = {&files->dwo_name, &files->dwo_output,
                          &files->remarks_output};
  for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
    const char *name = *names[i];
    if (!name)
      continue;
    const char *stem = stem_of(files->output, arena);
    const char *at = g_strrstr(name, stem);
    if (!at)
      return false;
    *names[i] = arena_printf(arena, "%.*s%s%s", (int)(at - name), name,
                             stem_of(job->output, arena), at + strlen(stem));
  }
  return true;
}

static enum ltod_status add_job(struct session *session, size_t position) {
  const struct batch_job *job = &session->batch->jobs.at[position];
  struct translation files = session->first.translation;
  if (position && !rename_side_files(&files, job, session->arena)) {
    struct meaning meaning = {job->command, session->arena};
    understand(&meaning);
    if (!meaning.is_understood)
      return ltod_link_unsupported(session->link, meaning.obstacle.text);
    files = meaning.translation;
  }
  struct ltod_shard shard = {
      .index_path = job->index ?: files.index,
      .dwo_name = files.dwo_name ?: job->dwo,
      .dwo_output = files.dwo_name ? files.dwo_output : job->dwo,
      .remarks_output = files.remarks_output ?: job->remarks};
  session->outputs[position] = job->output ?: files.output;
  struct ltod_input **sources =
      arena_alloc(session->arena, job->sources.count, sizeof *sources);
  shard.sources = sources;
  enum ltod_status status = ltod_link_open_file(
      session->link, job->input ?: files.input, &shard.module);
  FOR_EACH (path, job->sources)
    if (status == LTOD_OK)
      status = ltod_link_open_file(session->link, *path,
                                   &sources[shard.source_count++]);
  return status == LTOD_OK ? ltod_link_add_shard(session->link, &shard)
                           : status;
}

static enum ltod_status describe(struct session *session) {
  const struct meaning *first = &session->first;
  if (!first->is_understood)
    return ltod_link_unsupported(session->link, first->obstacle.text);
  enum ltod_status status = LTOD_OK;
  FOR_EACH (option, first->translation.options)
    if (status == LTOD_OK)
      status = ltod_link_option(session->link, *option);
  FOR_EACH (option, session->batch->options)
    if (status == LTOD_OK)
      status = ltod_link_option(session->link, *option);
  for (size_t i = 0; status == LTOD_OK && i < session->batch->jobs.count; i++)
    status = add_job(session, i);
  return status;
}

static enum ltod_status deliver(struct session *session) {
  const struct translation *translation = &session->first.translation;
  if (session->warnings.count && translation->warnings_may_fail &&
      !translation->hides_warnings)
    return ltod_link_unsupported(
        session->link, "only clang knows which warnings -Werror applies to");
  const struct ltod_object *objects = NULL;
  size_t count = ltod_link_objects(session->link, &objects);
  if (count != session->batch->jobs.count)
    return ltod_link_unsupported(session->link,
                                 "the thin link has dropped a module");
  enum ltod_status status = LTOD_OK;
  for (size_t i = 0; status == LTOD_OK && i < count; i++)
    status = ltod_link_save(session->link, &objects[i], session->outputs[i]);
  return status;
}

static void print_warnings(const struct session *session) {
  void *program = (void *)session->batch->program;
  FOR_EACH (line, session->first.answer.warnings)
    ltod_report_to_stderr(program, LTOD_RAW,
                          arena_printf(session->arena, "%s\n", *line));
  if (!session->first.translation.hides_warnings)
    FOR_EACH (warning, session->warnings)
      ltod_report_to_stderr(program, LTOD_WARNING, *warning);
}

enum ltod_status batch_run(const struct batch *batch) {
  g_autoptr(arena_t) arena = arena_new();
  g_autoptr(arena_t) thread_arena = arena_new();
  struct session session = {
      batch, arena,
      .first = {batch->jobs.at[0].command,
                thread_arena,
                {batch->first_arguments}},
      .outputs = arena_alloc(arena, batch->jobs.count, sizeof(char *))};
  enum ltod_status status =
      batch->jobs.at[0].input ? begin_known(&session) : begin_unknown(&session);
  if (status == LTOD_OK)
    status = describe(&session);
  if (status == LTOD_OK)
    status = ltod_link_run(session.link);
  if (status == LTOD_OK)
    status = deliver(&session);
  if (status != LTOD_UNSUPPORTED)
    print_warnings(&session);
  ltod_link_free(session.link);
  return status;
}
