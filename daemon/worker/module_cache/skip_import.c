#include "daemon/worker/module_cache/skip_import.h"

#include "daemon/worker/bridge/api/import_slice.h"
#include "daemon/worker/module_cache/changes.h"
#include "daemon/worker/module_cache/remap.h"
#include "daemon/worker/runtime/blob_cache.h"

#include <inttypes.h>

// Two slices cost about as much as importing from three sources.
#define SOURCES_PER_CHANGE 3

struct manifest {
  LIST(struct job_module) modules;
  struct span import_facts; // The others are the same for all jobs of a shape.
  struct module_entry entry;
};

static SCHEMA(manifest, CHILD_LIST(manifest, modules, job_module),
              FIELD(manifest, import_facts),
              CHILD(manifest, entry, module_entry));

// The old or the new job, as far as its slices have been taken.
struct side {
  struct job job;
  GByteArray *facts;
};

struct attempt {
  struct run *run;
  struct bridge *bridge;
  bool has_diagnostics;
  struct manifest manifest;
  struct side old;
  struct side new;
  struct remap *remap;
};

void skip_import_record(struct run *run, const struct module_entry *entry) {
  const struct job *job = run->job;
  if (job->modules.count < 2 || !module_cache_may_store(run))
    return;
  struct span facts = job->index.facts;
  size_t own_bytes = job_own_facts(job).size;
  struct manifest manifest = {
      {job->modules.at, job->modules.count},
      span_of(facts.data + own_bytes, facts.size - own_bytes),
      *entry};
  g_autoptr(GBytes) encoded = record_encode(&manifest_schema, &manifest);
  struct error ignored; // Without the manifest, the next job imports.
  store_put(run->store, ENTRY_IMPORTS, &job->shape, span_of_bytes(encoded),
            span_of(&entry->key, sizeof entry->key), &ignored);
}

static bool find_manifest(struct run *run, struct manifest *manifest) {
  auto_entry entry = {0};
  struct error ignored;
  return run->job->modules.count > 1 &&
         store_get(run->store, ENTRY_IMPORTS, &run->job->shape, &entry) &&
         record_decode(&manifest_schema,
                       arena_take(run->arena, g_bytes_ref(entry.payload)),
                       run->arena, manifest, &ignored) == 0 &&
         manifest->modules.count == run->job->modules.count;
}

static bool has_changed(const struct attempt *attempt, size_t source) {
  const struct job_module *old = &attempt->old.job.modules.at[source];
  const struct job_module *new = &attempt->new.job.modules.at[source];
  return !digest_equal(&old->id, &new->id) || !span_equal(old->hash, new->hash);
}

static bool is_worthwhile(const struct attempt *attempt) {
  size_t count = attempt->manifest.modules.count;
  size_t changed = 0;
  for (size_t i = 1; i < count; i++)
    changed += has_changed(attempt, i);
  return changed == 1 || (changed && changed * SOURCES_PER_CHANGE <= count);
}

static void on_diagnostic(void *context, enum severity severity,
                          const char *text) {
  (void)severity;
  (void)text;
  ((struct attempt *)context)->has_diagnostics = true;
}

// What LLVM appends to the names of a module's promoted locals.
static uint64_t suffix_of(const struct job_module *module) {
  uint32_t words[2] = {0};
  if (module->hash.size >= sizeof words)
    memcpy(words, module->hash.data, sizeof words);
  return ((uint64_t)words[0] << 32) | words[1];
}

static bool has_own_suffix(const struct job *job, size_t source) {
  const struct job_module *own = &job->modules.at[source];
  FOR_EACH (module, job->modules)
    if (module != own && suffix_of(module) == suffix_of(own))
      return false;
  return true;
}

struct slice {
  struct canonical canonical;
  struct function_hashes functions;
  const char *suffix;
};

static bool take_slice(struct attempt *attempt, struct side *side,
                       uint32_t source, struct slice *slice) {
  struct run *run = attempt->run;
  const struct job_module *from = &side->job.modules.at[source];
  g_autoptr(GBytes) bitcode = blob_cache_get(run->store, ENTRY_BLOB, &from->id);
  g_autoptr(bridge_module_t) module = NULL;
  struct error ignored; // The import will meet it again, and report it.
  activity_set_module(source);
  if (!bitcode || !has_own_suffix(&side->job, source) ||
      bridge_slice(attempt->bridge, &side->job, source, span_of_bytes(bitcode),
                   side->facts, &module, &ignored) < 0)
    return false;
  // The names of types decide which of the importer's they are mapped to.
  unsigned hiding = attempt->manifest.entry.hiding & ~HIDE_TYPE_NAMES;
  slice->canonical = canonicalize(module, hiding, run->arena);
  slice->functions = changes_hash_functions(module, run->arena);
  slice->suffix = arena_printf(run->arena, ".llvm.%" PRIu64, suffix_of(from));
  return slice->canonical.hiding == hiding;
}

static bool gives_the_same(struct attempt *attempt, uint32_t source) {
  struct slice old;
  struct slice new;
  if (!take_slice(attempt, &attempt->old, source, &old) ||
      !take_slice(attempt, &attempt->new, source, &new))
    return false;
  if (!span_equal(old.canonical.bitcode, new.canonical.bitcode) ||
      !span_equal(old.canonical.state, new.canonical.state)) {
    changes_report(attempt->run, source, old.functions, new.functions);
    return false;
  }
  return remap_add_names(attempt->remap, &old.canonical.values, old.suffix,
                         &new.canonical.values, new.suffix) &&
         remap_add_lines(attempt->remap, &old.canonical.values,
                         &new.canonical.values);
}

static bool leaves_others_alone(struct attempt *attempt) {
  struct run *run = attempt->run;
  if (!remap_touches_files(attempt->remap))
    return true;
  for (size_t i = 0; i < run->job->modules.count; i++) {
    if (has_changed(attempt, i))
      continue;
    g_autoptr(GBytes) bitcode =
        blob_cache_get(run->store, ENTRY_BLOB, &run->job->modules.at[i].id);
    if (!bitcode || remap_touches(attempt->remap, span_of_bytes(bitcode)))
      return false;
  }
  return true;
}

static bool update_entry(struct attempt *attempt) {
  for (uint32_t i = 1; i < attempt->manifest.modules.count; i++)
    if (has_changed(attempt, i) && !gives_the_same(attempt, i))
      return false;
  return !attempt->has_diagnostics && module_cache_may_store(attempt->run) &&
         span_equal(span_of_array(attempt->old.facts),
                    span_of_array(attempt->new.facts)) &&
         leaves_others_alone(attempt) &&
         remap_apply(attempt->remap, &attempt->manifest.entry.values);
}

static GBytes *follow_manifest(struct attempt *attempt) {
  struct run *run = attempt->run;
  g_autoptr(bridge_t) bridge = NULL;
  struct error ignored;
  if (!is_worthwhile(attempt) ||
      bridge_new(&run->job->options, &run->job->side_files, on_diagnostic,
                 attempt, &bridge, &ignored) < 0)
    return NULL;
  g_autoptr(GByteArray) old_facts = g_byte_array_new();
  g_autoptr(GByteArray) new_facts = g_byte_array_new();
  g_autoptr(remap_t) remap = remap_new(run->arena);
  span_append(old_facts, attempt->old.job.index.facts);
  span_append(new_facts, attempt->new.job.index.facts);
  attempt->bridge = bridge;
  attempt->old.facts = old_facts;
  attempt->new.facts = new_facts;
  attempt->remap = remap;
  return update_entry(attempt)
             ? module_cache_find(run, &attempt->manifest.entry)
             : NULL;
}

GBytes *skip_import_try(struct run *run) {
  struct attempt attempt = {
      .run = run, .old.job = *run->job, .new.job = *run->job};
  // Devirtualization and type tests read more of the index than the facts.
  if (run->job->index.shard.size || !find_manifest(run, &attempt.manifest))
    return NULL;
  attempt.old.job.modules.at = attempt.manifest.modules.at;
  g_autoptr(GByteArray) facts = g_byte_array_new();
  span_append(facts, job_own_facts(run->job));
  span_append(facts, attempt.manifest.import_facts);
  attempt.old.job.index.facts = span_of_array(facts);
  GBytes *object = follow_manifest(&attempt);
  if (object) {
    run->result.skipped_import = true;
    skip_import_record(run, &attempt.manifest.entry);
  }
  return object;
}
