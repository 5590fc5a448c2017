#include "daemon/job/job.h"

SCHEMA(job_module, FIELD(job_module, name), FIELD(job_module, id),
       FIELD(job_module, hash), FIELD(job_module, resolutions));
static SCHEMA(brief, FIELD(brief, facts), FIELD(brief, index),
              FIELD(brief, index_flags), FIELD(brief, block_count),
              FIELD(brief, needs_index), FIELD(brief, own_fact_bytes));
static SCHEMA(side_files, FIELD(side_files, dwo_name),
              FIELD(side_files, dwo_output), FIELD(side_files, remarks_output));
SCHEMA(job, FIELD(job, kind), CHILD(job, options, options),
       CHILD_LIST(job, modules, job_module), CHILD_LIST(job, shards, shard),
       CHILD(job, brief, brief), CHILD(job, side_files, side_files),
       FIELD(job, output), FIELD(job, key), FIELD(job, shape),
       CHILD_LIST(job, files, file), FIELD(job, verify),
       FIELD(job, describe_all), FIELD(job, reuse_only));
static SCHEMA(planned, FIELD(planned, task), FIELD(planned, input),
              FIELD(planned, name), FIELD(planned, key), FIELD(planned, weight),
              FIELD(planned, job));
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
       FIELD(job_result, rung), FIELD(job_result, worker_exits),
       FIELD(job_result, cpu_us), FIELD(job_result, peak_bytes),
       FIELD(job_result, functions_reused),
       FIELD(job_result, functions_optimized), FIELD(job_result, code_reused),
       FIELD(job_result, code_compiled), FIELD(job_result, code_obstacle),
       FIELD(job_result, skipped_import),
       CHILD_LIST(job_result, changed_imports, changed_import),
       FIELD(job_result, input_bytes), CHILD(job_result, samples, samples));
SCHEMA(symbols, FIELD(symbols, symbol_table), FIELD(symbols, string_table));

void job_set_keys(struct job *job, const struct digest *worker) {
  // Hashing the record itself means that a new field is keyed by default.
  struct job keyed = *job;
  keyed.key = keyed.shape = (struct digest){0};
  keyed.files.count = 0;
  keyed.verify = keyed.describe_all = keyed.reuse_only = false;
  keyed.modules.count = MIN(job->modules.count, 1);
  struct span facts = job->brief.facts;
  keyed.brief.facts.size = MIN(facts.size, job->brief.own_fact_bytes);

  struct hasher hasher;
  hasher_init(&hasher, "job shape");
  hasher_add_digest(&hasher, worker);
  record_hash(&job_schema, &keyed, &hasher);
  for (size_t i = 1; i < job->modules.count; i++) {
    hasher_add_text(&hasher, job->modules.at[i].name);
    hasher_add(&hasher, job->modules.at[i].resolutions);
  }
  job->shape = hasher_finish(&hasher);

  hasher_init(&hasher, "job");
  hasher_add_digest(&hasher, &job->shape);
  if (facts.size)
    hasher_add(&hasher, span_of(facts.data + keyed.brief.facts.size,
                                facts.size - keyed.brief.facts.size));
  FOR_EACH (module, job->modules) {
    hasher_add_digest(&hasher, &module->id);
    hasher_add(&hasher, module->hash);
  }
  job->key = hasher_finish(&hasher);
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

struct digest job_flavor(const struct options *options) {
  struct hasher hasher;
  hasher_init(&hasher, "flavor");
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
