#include "client/dtlto/job_file.h"

#include <jansson.h>

#define INDEX_FLAG "-fthinlto-index="

static bool append_words(json_t *array, struct arena *arena, text_list *out) {
  size_t i = 0;
  json_t *word = NULL;
  json_array_foreach(array, i, word) {
    if (!json_is_string(word))
      return false;
    list_push(arena, *out,
              arena_text(arena, span_of_text(json_string_value(word))));
  }
  return json_is_array(array);
}

// A job's own arguments are: INPUT -fthinlto-index=INDEX -o OUTPUT.
static bool read_job(text_list common, json_t *description, struct arena *arena,
                     struct batch_job *job) {
  FOR_EACH (word, common)
    list_push(arena, job->command, *word);
  if (!append_words(json_object_get(description, "args"), arena,
                    &job->command) ||
      job->command.count != common.count + 4)
    return false;
  const char *const *own = job->command.at + common.count;
  if (!g_str_has_prefix(own[1], INDEX_FLAG) || strcmp(own[2], "-o") != 0)
    return false;
  job->input = own[0];
  job->index = own[1] + strlen(INDEX_FLAG);
  job->output = own[3];
  // The inputs are the module, the index, and the modules that it imports from.
  text_list inputs = {0};
  if (append_words(json_object_get(description, "inputs"), arena, &inputs) &&
      inputs.count > 2)
    job->sources = (text_list){inputs.at + 2, inputs.count - 2};
  return true;
}

static int read_batch(json_t *root, struct arena *arena, struct batch *batch,
                      struct error *err) {
  json_t *common = json_object_get(root, "common");
  json_t *jobs = json_object_get(root, "jobs");
  json_t *output = json_object_get(common, "linker_output");
  text_list command = {0};
  if (!append_words(json_object_get(common, "args"), arena, &command) ||
      !command.count || !json_is_string(output) || !json_is_array(jobs))
    return error_set(err, "it lacks common.args, common.linker_output or jobs");
  batch->name = arena_text(arena, span_of_text(json_string_value(output)));
  list_alloc(arena, batch->jobs, json_array_size(jobs));
  for (size_t i = 0; i < batch->jobs.count; i++)
    if (!read_job(command, json_array_get(jobs, i), arena, &batch->jobs.at[i]))
      return error_set(
          err,
          "the args of job %zu are not INPUT " INDEX_FLAG "INDEX -o OUTPUT", i);
  return 0;
}

int job_file_read(struct span text, struct arena *arena, struct batch *batch,
                  struct error *err) {
  json_error_t failure;
  json_t *root = json_loadb((const char *)text.data, text.size, 0, &failure);
  if (!root)
    return error_set(err, "line %d: %s", failure.line, failure.text);
  int rc = read_batch(root, arena, batch, err);
  json_decref(root);
  return rc;
}
