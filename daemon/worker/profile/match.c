#include "daemon/worker/profile/match.h"

#include "daemon/worker/profile/catalog.h"

enum { MOST_STALE = 10, LEAST_MATCH_PERCENT = 5 };

static void add_guid(uint64_t guid, void *set) {
  g_hash_table_add(set, GSIZE_TO_POINTER(guid));
}

static bool has_guid(GHashTable *set, uint64_t guid) {
  return g_hash_table_contains(set, GSIZE_TO_POINTER(guid));
}

// The names of the link's functions and source files.
static GHashTable *names_of(const struct job *job,
                            const struct module_summary *const *summaries) {
  GHashTable *names = g_hash_table_new(NULL, NULL);
  for (size_t i = 0; i < job->modules.count; i++) {
    struct span functions = summaries[i]->function_names;
    for (size_t at = 0; at < functions.size / sizeof(uint64_t); at++)
      add_guid(((const uint64_t *)functions.data)[at], names);
    add_guid(bridge_name_guid(span_of_text(summaries[i]->source)), names);
  }
  return names;
}

// Instrumentation calls a local function "file;name". The compiler has used its
// counts by now and may have inlined it away, so either part will do.
static bool is_present(GHashTable *names,
                       const struct profiled_function *function) {
  const char *name = function->name;
  const char *mark = strrchr(name, ';');
  return has_guid(names, function->guid) ||
         (mark &&
          (has_guid(names, bridge_name_guid(span_of_text(mark + 1))) ||
           has_guid(names, bridge_name_guid(span_of(name, mark - name)))));
}

static void count(struct run *run, const struct profiled_functions *functions,
                  GHashTable *names, struct profile_match *match) {
  FOR_EACH (function, functions->list) {
    if (!function->samples)
      break;
    match->functions++;
    match->samples += function->samples;
    if (is_present(names, function)) {
      match->matched_functions++;
      match->matched_samples += function->samples;
    } else if (match->stale.count < MOST_STALE) {
      list_push(run->arena, match->stale,
                (struct stale_function){function->name, function->samples});
    }
  }
}

static void warn_if_foreign(struct run *run, enum profile_kind kind,
                            const struct profile_match *match) {
  double percent =
      100.0 * (double)match->matched_samples / (double)MAX(match->samples, 1);
  // A remapping file matches names that differ.
  if (percent >= LEAST_MATCH_PERCENT || !match->stale.count ||
      digest_is_set(&run->job->options.profile_remapping))
    return;
  run_diagnose(run, SEVERITY_WARNING,
               arena_printf(run->arena,
                            "%s: only %.1f%% of the profile matches this "
                            "program, which has no function '%s'; the profile "
                            "may be stale or of another program",
                            catalog_path(run, kind), percent,
                            match->stale.at[0].name));
}

int match_profile(struct run *run,
                  const struct module_summary *const *summaries,
                  struct error *err) {
  const struct job *job = run->job;
  // LLVM ignores the second kind if it has the first.
  bool is_sampled = digest_is_set(&job->options.sample_profile);
  if (!is_sampled && !digest_is_set(&job->options.cs_profile))
    return 0;
  enum profile_kind kind = is_sampled ? PROFILE_SAMPLED : PROFILE_INSTRUMENTED;
  const struct catalog *catalog = NULL;
  struct profiled_functions functions;
  if (catalog_get(run, kind, &catalog, err) < 0)
    return -1;
  if (job->shards.count) // They may be any part of a program.
    return 0;
  if (catalog_functions(catalog, run->arena, &functions, err) < 0)
    return -1;
  g_autoptr(GHashTable) names = names_of(job, summaries);
  struct profile_match *match = &run->product.profile;
  match->kind = is_sampled ? "sample" : "instrumented";
  count(run, &functions, names, match);
  warn_if_foreign(run, kind, match);
  return 0;
}
