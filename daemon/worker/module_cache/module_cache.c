#include "daemon/worker/module_cache/module_cache.h"

#include "daemon/worker/function_cache/code/code_cache.h"
#include "daemon/worker/function_cache/ir/ir_cache.h"
#include "daemon/worker/module_cache/string_order.h"
#include "daemon/worker/restore/restore.h"
#include "daemon/worker/restore/statements.h"

SCHEMA(module_entry, FIELD(module_entry, key), FIELD(module_entry, hiding),
       CHILD(module_entry, values, real_values));

// What a module compiles to, with the placeholders still in it.
struct compiled_module {
  struct span object;
  struct span line_steps;
  struct product product;
  bool needs_string_order; // Such a module is not stored.
};

static SCHEMA(compiled_module, FIELD(compiled_module, object),
              FIELD(compiled_module, line_steps),
              CHILD(compiled_module, product, product));

unsigned module_cache_hiding(const struct job *job) {
  const struct side_files *files = &job->side_files;
  if (*files->remarks_output)
    return HIDE_NOTHING;
  bool has_inline_dwo = *files->dwo_name && !*files->dwo_output;
  return hiding_for(&job->options) & ~(has_inline_dwo ? HIDE_LINES : 0U);
}

static struct digest key_of(const struct run *run,
                            const struct bridge *importer,
                            const struct canonical *canonical) {
  g_autoptr(GBytes) machine = bridge_describe_machine(importer);
  struct hasher hasher;
  hasher_init(&hasher, "module");
  hasher_add_digest(&hasher, &run->worker);
  record_hash(&options_schema, &run->job->options, &hasher);
  record_hash(&side_files_schema, &run->job->side_files, &hasher);
  hasher_add_text(&hasher, run->job->modules.at[0].name);
  hasher_add(&hasher, span_of(&canonical->hiding, sizeof canonical->hiding));
  hasher_add(&hasher, span_of_bytes(machine));
  hasher_add(&hasher, canonical->bitcode);
  hasher_add(&hasher, canonical->state);
  return hasher_finish(&hasher);
}

bool module_cache_may_store(const struct run *run) {
  return !run->failed && !run->reads.count && !run->result.want.blobs.count &&
         !run->result.want.names.count;
}

static bool load(struct run *run, const struct digest *key,
                 struct compiled_module *compiled) {
  auto_entry entry = {0};
  struct error ignored;
  return store_get(run->store, ENTRY_MODULE, key, &entry) &&
         record_decode(&compiled_module_schema,
                       arena_take(run->arena, g_bytes_ref(entry.payload)),
                       run->arena, compiled, &ignored) == 0;
}

// A store that cannot take the entry costs only a later hit.
static void save(struct run *run, const struct digest *key,
                 const struct compiled_module *compiled) {
  struct error ignored;
  g_autoptr(GBytes) payload = record_encode(&compiled_module_schema, compiled);
  store_put(run->store, ENTRY_MODULE, key, span_of_bytes(payload),
            span_of(NULL, 0), &ignored);
}

// The job's options may have changed since the import: see samples_with_slice.
static int compile(struct run *run, struct bridge *importer,
                   const struct canonical *canonical,
                   struct compiled_module *compiled, struct error *err) {
  g_autoptr(GArray) steps = g_array_new(false, false, sizeof(struct line_step));
  struct bridge_line_steps request = {steps,
                                      canonical->hiding & KEEP_LINE_OFFSETS};
  g_autoptr(bridge_t) bridge = NULL;
  if (run_bridge(run, &run->job->side_files, &bridge, err) < 0)
    return -1;
  bridge_move_machine(importer, bridge);
  if (canonical->values.lines.count)
    bridge_record_line_steps(bridge, &request);
  LLVMModuleRef module = canonical_module(canonical);
  GBytes *object = NULL;
  ir_cache_begin(run);
  int rc = bridge_optimize(bridge, module, err);
  ir_cache_end();
  compiled->needs_string_order = string_order_may_show(module);
  if (rc < 0 || code_cache_generate(run, bridge, module, &object, err) < 0)
    return -1;
  compiled->object = arena_take(run->arena, object);
  compiled->line_steps = arena_copy(
      run->arena, span_of(steps->data, steps->len * sizeof(struct line_step)));
  return run->failed ? error_set(err, JOB_REPORTED_ERRORS) : 0;
}

// Keeps what the compilation says and writes apart from what the import did.
static int compile_apart(struct run *run, struct bridge *importer,
                         const struct canonical *canonical,
                         struct compiled_module *compiled, struct error *err) {
  run_collect(run);
  struct product before = run->product;
  run->product = (struct product){0};
  int rc = compile(run, importer, canonical, compiled, err);
  run_collect(run);
  compiled->product = run->product;
  run->product = before;
  return rc;
}

static void pass_on_diagnostics(struct run *run, const struct product *product,
                                const struct real_values *values) {
  if (!product->diagnostics.count)
    return;
  auto_lookup lookup;
  lookup_init(&lookup, values);
  FOR_EACH (diagnostic, product->diagnostics)
    run_diagnose(run, diagnostic->severity,
                 lookup_restore_message(&lookup, diagnostic->text, run->arena));
}

// Returns the real object, and adds the rest of the product to the run.
static GBytes *finish(struct run *run, const struct module_entry *entry,
                      const struct compiled_module *compiled) {
  const struct job_output *dwo = NULL;
  FOR_EACH (output, compiled->product.outputs)
    if (g_str_equal(output->name, run->job->side_files.dwo_output))
      dwo = output;
  struct compiled files = {compiled->object, dwo ? dwo->data : (struct span){0},
                           compiled->line_steps};
  struct error ignored;
  if (restore_files(&entry->values, &files, run->arena, &ignored) < 0)
    return NULL;
  pass_on_diagnostics(run, &compiled->product, &entry->values);
  FOR_EACH (output, compiled->product.outputs)
    list_push(run->arena, run->product.outputs,
              (struct job_output){output->name,
                                  output == dwo ? files.dwo : output->data});
  return g_bytes_new(files.object.data, files.object.size);
}

GBytes *module_cache_find(struct run *run, const struct module_entry *entry) {
  struct compiled_module compiled = {0};
  GBytes *object =
      load(run, &entry->key, &compiled) ? finish(run, entry, &compiled) : NULL;
  if (object)
    run->result.level = LEVEL_MODULE;
  return object;
}

enum module_cache_status module_cache_build(
    struct run *run, struct bridge *importer, const struct canonical *canonical,
    struct module_entry *entry, GBytes **object, struct error *err) {
  *entry = (struct module_entry){key_of(run, importer, canonical),
                                 canonical->hiding, canonical->values};
  struct compiled_module compiled = {0};
  bool is_hit = load(run, &entry->key, &compiled);
  if (!is_hit && run->job->reuse_only) {
    error_format(err, false, "the module is not in the store");
    return MODULE_FAILED;
  }
  if (!is_hit) {
    if (compile_apart(run, importer, canonical, &compiled, err) < 0) {
      pass_on_diagnostics(run, &compiled.product, &entry->values);
      return MODULE_FAILED;
    }
    if (module_cache_may_store(run) && !compiled.needs_string_order)
      save(run, &entry->key, &compiled);
  }
  if (!(*object = finish(run, entry, &compiled)))
    return MODULE_UNRESTORABLE;
  run->result.level = is_hit ? LEVEL_MODULE : LEVEL_NONE;
  return MODULE_DONE;
}
