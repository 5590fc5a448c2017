#include "daemon/worker/profile/catalog.h"

#include <stdlib.h>

static SCHEMA(sample_traits, FIELD(sample_traits, flags),
              FIELD(sample_traits, hot_count), FIELD(sample_traits, cold_count),
              FIELD(sample_traits, working_set));
static SCHEMA(catalog, CHILD(catalog, traits, sample_traits),
              FIELD(catalog, functions));
static SCHEMA(profiled_function, FIELD(profiled_function, name),
              FIELD(profiled_function, guid),
              FIELD(profiled_function, samples));
static SCHEMA(profiled_functions,
              CHILD_LIST(profiled_functions, list, profiled_function));

static const struct digest *id_of(const struct run *run,
                                  enum profile_kind kind) {
  const struct options *options = &run->job->options;
  return kind == PROFILE_SAMPLED ? &options->sample_profile
                                 : &options->cs_profile;
}

const char *catalog_path(struct run *run, enum profile_kind kind) {
  return arena_printf(run->arena, JOB_BLOB_PATH "%s",
                      digest_hex(id_of(run, kind)).text);
}

static struct digest key_of(const struct run *run, enum profile_kind kind,
                            const char *purpose) {
  struct hasher hasher;
  hasher_init(&hasher, purpose);
  hasher_add_digest(&hasher, &run->worker);
  hasher_add_digest(&hasher, id_of(run, kind));
  hasher_add_number(&hasher, kind);
  // Some of LLVM's options change what its readers make of a profile.
  FOR_EACH (argument, run->job->options.llvm_args)
    if (strstr(*argument, "prof"))
      hasher_add_text(&hasher, *argument);
  return hasher_finish(&hasher);
}

static GBytes *find(struct run *run, enum profile_kind kind,
                    const char *purpose) {
  auto_entry entry = {0};
  struct digest key = key_of(run, kind, purpose);
  return store_get(run->store, ENTRY_PROFILE, &key, &entry)
             ? g_bytes_ref(entry.payload)
             : NULL;
}

static void keep(struct run *run, enum profile_kind kind, const char *purpose,
                 GBytes *payload) {
  struct error ignored; // The next worker parses the profile again.
  struct digest key = key_of(run, kind, purpose);
  store_put(run->store, ENTRY_PROFILE, &key, span_of_bytes(payload),
            span_of(NULL, 0), &ignored);
}

static int hottest_first(const void *left, const void *right) {
  const struct profiled_function *a = left;
  const struct profiled_function *b = right;
  if (a->samples != b->samples)
    return a->samples > b->samples ? -1 : 1;
  return strcmp(a->name, b->name);
}

static int parse(struct run *run, enum profile_kind kind, GBytes **encoded,
                 GBytes **indexed, struct error *err) {
  g_autoptr(GBytes) file = run_blob(run, id_of(run, kind));
  if (!file)
    return error_set(err, "the profile is missing");
  g_autoptr(arena_t) arena = arena_new();
  struct catalog catalog = {0};
  struct profiled_functions functions;
  struct error cause;
  profiler_pass(span_of_text("Parse the profile"));
  if (kind == PROFILE_SAMPLED
          ? bridge_samples_read(span_of_bytes(file), arena, &catalog.traits,
                                &functions, indexed, &cause)
          : bridge_counts_read(span_of_bytes(file), arena, &functions, &cause))
    return error_set(err, "%s: malformed %sprofile: %s",
                     catalog_path(run, kind),
                     kind == PROFILE_SAMPLED ? "sample " : "", cause.text);
  if (functions.list.count)
    qsort(functions.list.at, functions.list.count, sizeof *functions.list.at,
          hottest_first);
  catalog.functions =
      arena_take(arena, record_encode(&profiled_functions_schema, &functions));
  *encoded = record_encode(&catalog_schema, &catalog);
  if (*indexed)
    keep(run, kind, "indexed profile", *indexed);
  keep(run, kind, "profile catalog", *encoded);
  profiler_pass(span_of(NULL, 0));
  return 0;
}

int catalog_get(struct run *run, enum profile_kind kind,
                const struct catalog **catalog, struct error *err) {
  // A worker has the same profiles all its life; see job_llvm_state.
  static struct {
    struct catalog catalog;
    GBytes *encoded;
  } kept[2];
  *catalog = &kept[kind].catalog;
  if (kept[kind].encoded)
    return 0;
  g_autoptr(GBytes) encoded = find(run, kind, "profile catalog");
  g_autoptr(GBytes) indexed = NULL;
  if ((!encoded && parse(run, kind, &encoded, &indexed, err) < 0) ||
      record_decode(&catalog_schema, span_of_bytes(encoded), run->arena,
                    &kept[kind].catalog, err) < 0)
    return -1;
  kept[kind].encoded = g_steal_pointer(&encoded);
  return 0;
}

int catalog_functions(const struct catalog *catalog, struct arena *arena,
                      struct profiled_functions *functions, struct error *err) {
  return record_decode(&profiled_functions_schema, catalog->functions, arena,
                       functions, err);
}

int catalog_indexed(struct run *run, GBytes **indexed, struct error *err) {
  const struct catalog *catalog = NULL;
  if (catalog_get(run, PROFILE_SAMPLED, &catalog, err) < 0)
    return -1;
  if (catalog->traits.flags & SAMPLES_INDEXED) {
    *indexed = run_blob(run, id_of(run, PROFILE_SAMPLED));
    return *indexed ? 0 : error_set(err, "the profile is missing");
  }
  g_autoptr(GBytes) encoded = NULL;
  *indexed = find(run, PROFILE_SAMPLED, "indexed profile");
  return *indexed ? 0 : parse(run, PROFILE_SAMPLED, &encoded, indexed, err);
}
