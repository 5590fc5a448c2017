#include "daemon/worker/unit/unit.h"

#include "daemon/worker/compile.h"
#include "daemon/worker/object/restore.h"
#include "daemon/worker/unit/placeholders.h"

SCHEMA(unit, FIELD(unit, key), FIELD(unit, hiding),
       CHILD(unit, values, real_values));

// What a unit compiles to, with the placeholders still in it.
struct draft {
  struct span object;
  struct product product;
};

unsigned unit_hiding(const struct job *job) {
  const struct side_files *files = &job->side_files;
  if (*files->remarks_output)
    return HIDE_NOTHING;
  bool has_inline_dwo = *files->dwo_name && !*files->dwo_output;
  return hiding_for(&job->options) & ~(has_inline_dwo ? HIDE_LINES : 0U);
}

// The name of a .dwo file holds the module's position in the link.
static bool hides_dwo_name(const struct job *job, unsigned hiding) {
  return (hiding & HIDE_LINES) && *job->side_files.dwo_name;
}

static struct side_files side_files_for(const struct job *job,
                                        unsigned hiding) {
  struct side_files files = job->side_files;
  if (hides_dwo_name(job, hiding))
    files.dwo_name = files.dwo_output = PLACEHOLDER_DWO_NAME;
  return files;
}

static struct digest key_of(const struct run *run, struct span bitcode,
                            const struct side_files *files) {
  const char *texts[] = {run->job->modules.at[0].name, files->dwo_name,
                         files->dwo_output, files->remarks_output};
  struct hasher hasher;
  hasher_init(&hasher, "unit");
  hasher_add_digest(&hasher, &run->worker);
  record_hash(&options_schema, &run->job->options, &hasher);
  for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
    hasher_add_text(&hasher, texts[i]);
  hasher_add(&hasher, bitcode);
  return hasher_finish(&hasher);
}

bool unit_may_store(const struct run *run) {
  return run->use_cache && !run->failed && !run->reads.count &&
         !run->result.want.blobs.count && !run->result.want.names.count;
}

static bool load(struct run *run, const struct digest *key,
                 struct draft *draft) {
  auto_entry entry = {0};
  struct error ignored;
  if (!run->use_cache || !store_get(run->store, ENTRY_UNIT, key, &entry))
    return false;
  draft->object = arena_take(run->arena, g_bytes_ref(entry.payload));
  return record_decode(&product_schema,
                       arena_take(run->arena, g_bytes_ref(entry.meta)),
                       run->arena, &draft->product, &ignored) == 0;
}

// A store that cannot take the unit costs only a later hit.
static void save(struct run *run, const struct digest *key,
                 const struct draft *draft) {
  struct error ignored;
  g_autoptr(GBytes) meta = record_encode(&product_schema, &draft->product);
  store_put(run->store, ENTRY_UNIT, key, draft->object, span_of_bytes(meta),
            &ignored);
}

// Keeps what the compilation says and writes apart from what the import did.
static int compile(struct run *run, struct span bitcode,
                   const struct side_files *files, struct draft *draft,
                   struct error *err) {
  run_collect(run);
  struct product before = run->product;
  run->product = (struct product){0};
  GBytes *object = NULL;
  int rc = compile_unit(run, bitcode, files, &object, err);
  run_collect(run);
  draft->product = run->product;
  run->product = before;
  if (object)
    draft->object = arena_take(run->arena, object);
  return rc;
}

static void pass_on_diagnostics(struct run *run, const struct draft *draft,
                                const struct real_values *values) {
  if (!draft->product.diagnostics.count)
    return;
  auto_lookup lookup;
  lookup_init(&lookup, values);
  FOR_EACH (diagnostic, draft->product.diagnostics)
    run_diagnose(run, diagnostic->severity,
                 lookup_restore_message(&lookup, diagnostic->text, run->arena));
}

static struct real_values with_dwo_name(struct run *run,
                                        const struct unit *unit) {
  struct real_values values = unit->values;
  if (!hides_dwo_name(run->job, unit->hiding))
    return values;
  values.names.count = 0;
  FOR_EACH (name, unit->values.names)
    list_push(run->arena, values.names, *name);
  list_push(run->arena, values.names,
            (struct real_name){PLACEHOLDER_DWO_NAME,
                               run->job->side_files.dwo_name, ""});
  return values;
}

// Returns the real object, and adds the rest of the draft to the run.
static GBytes *finish(struct run *run, const struct unit *unit,
                      const struct draft *draft) {
  struct real_values values = with_dwo_name(run, unit);
  const char *dwo_output = side_files_for(run->job, unit->hiding).dwo_output;
  const struct job_output *dwo = NULL;
  FOR_EACH (output, draft->product.outputs)
    if (g_str_equal(output->name, dwo_output))
      dwo = output;
  struct compiled files = {draft->object, dwo ? dwo->data : (struct span){0}};
  struct error ignored;
  if (restore_files(&values, &files, run->arena, &ignored) < 0)
    return NULL;
  pass_on_diagnostics(run, draft, &values);
  FOR_EACH (output, draft->product.outputs) {
    struct job_output real_dwo = {run->job->side_files.dwo_output, files.dwo};
    list_push(run->arena, run->product.outputs,
              output == dwo ? real_dwo : *output);
  }
  return g_bytes_new(files.object.data, files.object.size);
}

GBytes *unit_find(struct run *run, const struct unit *unit) {
  struct draft draft = {0};
  GBytes *object =
      load(run, &unit->key, &draft) ? finish(run, unit, &draft) : NULL;
  if (object)
    run->result.rung = RUNG_MODULE;
  return object;
}

enum unit_status unit_build(struct run *run, const struct canonical *canonical,
                            struct unit *unit, GBytes **object,
                            struct error *err) {
  struct side_files files = side_files_for(run->job, canonical->hiding);
  *unit = (struct unit){key_of(run, canonical->bitcode, &files),
                        canonical->hiding, canonical->values};
  struct draft draft = {0};
  bool is_hit = load(run, &unit->key, &draft);
  if (!is_hit && run->job->reuse_only) {
    error_format(err, false, "the unit is not in the store");
    return UNIT_FAILED;
  }
  if (!is_hit) {
    int rc = compile(run, canonical->bitcode, &files, &draft, err);
    if (rc == 0 && run->failed)
      rc = error_set(err, "LLVM reported errors");
    if (rc < 0) {
      pass_on_diagnostics(run, &draft, &unit->values);
      return UNIT_FAILED;
    }
    if (unit_may_store(run))
      save(run, &unit->key, &draft);
  }
  if (!(*object = finish(run, unit, &draft)))
    return UNIT_UNRESTORABLE;
  run->result.rung = is_hit ? RUNG_MODULE : RUNG_NONE;
  return UNIT_DONE;
}
