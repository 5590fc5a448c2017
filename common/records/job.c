#include "common/records/job.h"

SCHEMA(job_module, FIELD(job_module, name), FIELD(job_module, id),
       FIELD(job_module, hash), FIELD(job_module, resolutions),
       FIELD(job_module, rank));
static SCHEMA(backend_index, FIELD(backend_index, facts),
              FIELD(backend_index, shard), FIELD(backend_index, flags),
              FIELD(backend_index, block_count),
              FIELD(backend_index, needs_index),
              FIELD(backend_index, own_fact_bytes));
SCHEMA(side_files, FIELD(side_files, dwo_name), FIELD(side_files, dwo_output),
       FIELD(side_files, remarks_output));
static SCHEMA(expected_object, FIELD(expected_object, task),
              FIELD(expected_object, input), FIELD(expected_object, key));
static SCHEMA(verification, CHILD_LIST(verification, objects, expected_object),
              FIELD(verification, share), FIELD(verification, share_count));
SCHEMA(job, FIELD(job, kind), CHILD(job, options, options),
       CHILD_LIST(job, modules, job_module), CHILD_LIST(job, shards, shard),
       CHILD(job, index, backend_index), CHILD(job, side_files, side_files),
       FIELD(job, output), FIELD(job, key), FIELD(job, shape),
       CHILD_LIST(job, files, file), FIELD(job, verify),
       FIELD(job, describe_all), FIELD(job, reuse_only), FIELD(job, has_paths),
       CHILD(job, verification, verification), FIELD(job, is_mostly_data));
static SCHEMA(planned, FIELD(planned, task), FIELD(planned, input),
              FIELD(planned, name), FIELD(planned, key), FIELD(planned, weight),
              FIELD(planned, job), FIELD(planned, bytes));
SCHEMA(plan, CHILD_LIST(plan, objects, planned));
static SCHEMA(job_output, FIELD(job_output, name), FIELD(job_output, data));
static SCHEMA(stale_function, FIELD(stale_function, name),
              FIELD(stale_function, samples));
SCHEMA(profile_match, FIELD(profile_match, kind), FIELD(profile_match, samples),
       FIELD(profile_match, matched_samples), FIELD(profile_match, functions),
       FIELD(profile_match, matched_functions),
       CHILD_LIST(profile_match, stale, stale_function));
SCHEMA(text_sizes, FIELD(text_sizes, total), FIELD(text_sizes, hot),
       FIELD(text_sizes, cold));
SCHEMA(product, CHILD_LIST(product, diagnostics, diagnostic),
       CHILD_LIST(product, outputs, job_output), FIELD_LIST(product, reads),
       CHILD(product, text, text_sizes),
       CHILD(product, profile, profile_match));
static SCHEMA(changed_import, FIELD(changed_import, source),
              FIELD(changed_import, function), FIELD(changed_import, change));
SCHEMA(job_result, FIELD(job_result, outcome), FIELD(job_result, reason),
       CHILD(job_result, want, want), FIELD(job_result, key),
       CHILD(job_result, product, product), CHILD(job_result, plan, plan),
       FIELD(job_result, level), FIELD(job_result, worker_exits),
       FIELD(job_result, cpu_us), FIELD(job_result, peak_bytes),
       FIELD(job_result, functions_reused),
       FIELD(job_result, functions_optimized), FIELD(job_result, code_reused),
       FIELD(job_result, code_compiled), FIELD(job_result, code_obstacle),
       FIELD(job_result, skipped_import),
       CHILD_LIST(job_result, changed_imports, changed_import),
       FIELD(job_result, input_bytes), CHILD(job_result, samples, samples),
       FIELD(job_result, has_other_pointers));
SCHEMA(symbols, FIELD(symbols, symbol_table), FIELD(symbols, string_table));

// Hashing the record itself means that a new field is keyed by default.
static struct digest hash_job(struct job job, const char *purpose,
                              const struct digest *worker) {
  job.key = job.shape = (struct digest){0};
  job.files.count = 0;
  job.verify = job.describe_all = job.reuse_only = false;
  struct hasher hasher;
  hasher_init(&hasher, purpose);
  hasher_add_digest(&hasher, worker);
  record_hash(&job_schema, &job, &hasher);
  return hasher_finish(&hasher);
}

struct digest job_key(const struct job *job, const struct digest *worker) {
  return hash_job(*job, "job", worker);
}

const struct planned *plan_first_difference(const struct plan *a,
                                            const struct plan *b) {
  if (a->objects.count < b->objects.count)
    return &b->objects.at[a->objects.count];
  for (size_t i = 0; i < a->objects.count; i++)
    if (i == b->objects.count ||
        !digest_equal(&a->objects.at[i].key, &b->objects.at[i].key))
      return &a->objects.at[i];
  return NULL;
}

struct span job_own_facts(const struct job *job) {
  return span_of(job->index.facts.data,
                 MIN(job->index.facts.size, job->index.own_fact_bytes));
}

struct digest job_shape(const struct job *job, const struct digest *worker) {
  g_autofree struct job_module *modules =
      g_memdup2(job->modules.at, job->modules.count * sizeof *modules);
  for (size_t i = 1; i < job->modules.count; i++) {
    modules[i].id = (struct digest){0};
    modules[i].hash.size = 0;
  }
  struct job shape = *job;
  shape.modules.at = modules;
  shape.index.facts = job_own_facts(job);
  return hash_job(shape, "job shape", worker);
}

const char *job_replace_ids(const char *text,
                            const char *(*replace)(uint64_t number,
                                                   const char *name,
                                                   void *context),
                            void *context, struct arena *arena) {
  if (!strstr(text, JOB_ID_MARK))
    return text;
  g_auto(GStrv) parts = g_strsplit(text, JOB_ID_MARK, -1);
  g_autoptr(GString) out = g_string_new(NULL);
  for (size_t i = 0; parts[i]; i++) {
    char *colon = NULL;
    uint64_t number = g_ascii_strtoull(parts[i], &colon, 10);
    g_string_append(out, i % 2 && *colon == ':'
                             ? replace(number, colon + 1, context)
                             : parts[i]);
  }
  return arena_text(arena, span_of(out->str, out->len));
}

struct digest job_key_with_reads(const struct digest *key,
                                 const struct file *reads, size_t count) {
  struct hasher hasher;
  hasher_init(&hasher, "job with reads");
  hasher_add_digest(&hasher, key);
  for (size_t i = 0; i < count; i++)
    record_hash(&file_schema, &reads[i], &hasher);
  return hasher_finish(&hasher);
}

void job_each_blob(const struct job *job,
                   void (*visit)(const struct digest *id, void *context),
                   void *context) {
  const struct options *options = &job->options;
  const struct digest *files[] = {
      &options->sample_profile, &options->profile_remapping,
      &options->cs_profile, &options->block_sections_list};
  for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
    if (digest_is_set(files[i]))
      visit(files[i], context);
  FOR_EACH (module, job->modules)
    visit(&module->id, context);
  FOR_EACH (shard, job->shards)
    visit(&shard->index, context);
  FOR_EACH (file, job->files)
    if (digest_is_set(&file->id))
      visit(&file->id, context);
}

struct digest job_llvm_state(const struct options *options) {
  struct hasher hasher;
  hasher_init(&hasher, "LLVM's state");
  hasher_add_number(&hasher, options->has_short_pointers);
  hasher_add_digest(&hasher, &options->sample_profile);
  hasher_add_digest(&hasher, &options->cs_profile);
  // These decide whether the profile's loader runs, and changes options.
  if (digest_is_set(&options->sample_profile)) {
    hasher_add_number(&hasher, options->opt_level > 0);
    hasher_add_text(&hasher, options->pass_pipeline);
  }
  FOR_EACH (arg, options->llvm_args)
    hasher_add_text(&hasher, *arg);
  return hasher_finish(&hasher);
}
