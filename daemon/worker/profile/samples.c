#include "daemon/worker/profile/samples.h"

#include "daemon/worker/profile/catalog.h"

// A worker has one profile all its life (see job_llvm_state), so these are set
// once.
static const struct catalog *catalog;
static struct bridge_slicer *slicer;
static GBytes *sliced_bytes;

// Parts of the names of LLVM's options that change what is read of a profile or
// of its summary, or that read it again after the optimizer.
static const char *const whole_readers[] = {
    "cutoff", "fs-discriminator", "percentile", "pgso", "prof", "sample"};

static uint32_t flags(void) {
  return catalog ? catalog->traits.flags : 0;
}

static bool runs_loader(const struct options *options) {
  return options->opt_level || *options->pass_pipeline;
}

int samples_begin(struct run *run, struct error *err) {
  const struct options *options = &run->job->options;
  if (catalog || !digest_is_set(&options->sample_profile))
    return 0;
  const struct catalog *found = NULL;
  if (catalog_get(run, PROFILE_SAMPLED, &found, err) < 0)
    return -1;
  bridge_samples_adopt(&found->traits);
  if ((found->traits.flags & SAMPLES_TUNE_LLVM) && runs_loader(options)) {
    bridge_samples_tune(catalog_path(run, PROFILE_SAMPLED));
    bridge_options_save();
  }
  if (run->result.want.blobs.count)
    return error_set(err, "the profile is missing");
  catalog = found;
  return 0;
}

uint32_t samples_tuning(void) {
  return flags() & (SAMPLES_TUNE_LLVM | SAMPLES_FLOW_SENSITIVE);
}

bool samples_need_real_names(void) {
  return flags() & SAMPLES_PROMOTED_NAMES;
}

static bool is_divisible(const struct options *options) {
  if (!catalog || (flags() & SAMPLES_INDIVISIBLE) || !options->opt_level ||
      *options->pass_pipeline || digest_is_set(&options->profile_remapping))
    return false;
  FOR_EACH (argument, options->llvm_args)
    for (size_t i = 0; i < G_N_ELEMENTS(whole_readers); i++)
      if (strstr(*argument, whole_readers[i]))
        return false;
  return true;
}

static int open_slicer(struct run *run, struct error *err) {
  g_clear_pointer(&sliced_bytes, g_bytes_unref);
  if (catalog_indexed(run, &sliced_bytes, err) < 0)
    return -1;
  return bridge_slicer_new(span_of_bytes(sliced_bytes), &catalog->traits,
                           &slicer, err);
}

int samples_slice(struct run *run, LLVMModuleRef module, struct span *slice,
                  struct error *err) {
  *slice = span_of(NULL, 0);
  if (!is_divisible(&run->job->options))
    return 0;
  GBytes *bytes = NULL;
  struct error cause;
  if (!slicer && open_slicer(run, err) < 0)
    return -1;
  if (bridge_slicer_cut(slicer, module, &bytes, &cause) < 0)
    return error_set(err, "%s: malformed sample profile: %s",
                     catalog_path(run, PROFILE_SAMPLED), cause.text);
  *slice = arena_take(run->arena, bytes);
  return 0;
}

const struct job *samples_with_slice(struct run *run, struct span slice) {
  if (!slice.size)
    return run->job;
  struct job *job = arena_alloc(run->arena, 1, sizeof *job);
  *job = *run->job;
  run->own_blob = slice;
  job->options.sample_profile = run->own_blob_id = digest_of(slice);
  return job;
}
