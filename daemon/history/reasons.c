#include "daemon/history/reasons.h"

#include "common/base/display.h"

// One edit to a header can change every module. Past this many reasons for one
// job, more would only fill the history.
enum { MAX_REASONS = 12 };

static G_GNUC_PRINTF(4, 5) void give(struct arena *arena,
                                     struct job_record *record,
                                     struct reason reason, const char *format,
                                     ...) {
  if (record->reasons.count > MAX_REASONS)
    return;
  va_list args;
  va_start(args, format);
  g_autofree char *text = g_strdup_vprintf(format, args);
  va_end(args);
  reason.text = arena_text(arena, span_of_text(text));
  if (record->reasons.count == MAX_REASONS)
    reason = (struct reason){.kind = "more", .text = "and more"};
  list_push(arena, record->reasons, reason);
}

static bool has_llvm_arg(const struct options *options, const char *wanted) {
  FOR_EACH (arg, options->llvm_args)
    if (g_str_equal(*arg, wanted))
      return true;
  return false;
}

static void name_llvm_args(struct comparison *comparison,
                           const struct options *in,
                           const struct options *not_in, const char *verb) {
  FOR_EACH (arg, in->llvm_args)
    if (!has_llvm_arg(not_in, *arg))
      give(comparison->arena, &comparison->common,
           (struct reason){"option", *arg}, "option %s was %s", *arg, verb);
}

static void compare_llvm_args(struct comparison *comparison) {
  size_t earlier = comparison->common.reasons.count;
  const struct options *before = &comparison->before->options;
  name_llvm_args(comparison, &comparison->now->options, before, "added");
  name_llvm_args(comparison, before, &comparison->now->options, "removed");
  if (comparison->common.reasons.count == earlier)
    give(comparison->arena, &comparison->common, (struct reason){"option"},
         "the order of LLVM's options changed");
}

static void compare_option_file(struct comparison *comparison,
                                const char *option, const struct digest *before,
                                const struct digest *now) {
  const char *name = "";
  FOR_EACH (file, comparison->request->option_files)
    if (digest_equal(&file->id, now))
      name = file->name;
  if (!digest_is_set(now))
    give(comparison->arena, &comparison->common,
         (struct reason){"option", option}, "option %s was removed", option);
  else
    give(comparison->arena, &comparison->common,
         (struct reason){"profile", name}, "%s (option %s) %s", name, option,
         digest_is_set(before) ? "changed" : "was added");
}

static const char *shown_value(struct arena *arena, const struct field *field,
                               const void *value) {
  if (field->kind == FIELD_BOOL)
    return *(const bool *)value ? "on" : "off";
  if (field->kind == FIELD_U32)
    return arena_printf(arena, "%u", *(const uint32_t *)value);
  return arena_printf(arena, "'%s'", *(const char *const *)value);
}

static bool field_differs(const struct field *field, const void *before,
                          const void *now) {
  struct schema alone = {.fields = field, .field_count = 1};
  g_autoptr(GBytes) left = record_encode(&alone, before);
  g_autoptr(GBytes) right = record_encode(&alone, now);
  return !g_bytes_equal(left, right);
}

// It goes by the schema, so that a new option is covered by default.
static void compare_options(struct comparison *comparison,
                            const struct schema *schema, const char *prefix,
                            const char *before, const char *now) {
  struct arena *arena = comparison->arena;
  for (size_t i = 0; i < schema->field_count; i++) {
    const struct field *field = &schema->fields[i];
    if (!field_differs(field, before, now))
      continue;
    const void *old = before + field->offset;
    const void *new = now + field->offset;
    const char *name = g_strdelimit(
        arena_printf(arena, "%s%s", prefix, field->name), "_", '-');
    if (new == &comparison->now->options.llvm_args)
      compare_llvm_args(comparison);
    else if (new == &comparison->now->options.relocation)
      give(arena, &comparison->common, (struct reason){"option", name},
           "the kind of output changed (-pie, -no-pie, -shared or -r)");
    else if (field->is_list || field->kind == FIELD_U64 ||
             field->kind == FIELD_BYTES)
      give(arena, &comparison->common, (struct reason){"option", name},
           "option %s changed", name);
    else if (field->kind == FIELD_RECORD)
      compare_options(comparison, field->schema,
                      arena_printf(arena, "%s-", name), old, new);
    else if (field->kind == FIELD_DIGEST)
      compare_option_file(comparison, name, old, new);
    else
      give(arena, &comparison->common, (struct reason){"option", name},
           "option %s changed from %s to %s", name,
           shown_value(arena, field, old), shown_value(arena, field, new));
  }
}

// To the user, ./x.c and x.c are one file.
static const char *plain_name(const char *name) {
  while (g_str_has_prefix(name, "./"))
    name += strlen("./");
  return name;
}

void comparison_init(struct comparison *comparison, struct arena *arena,
                     const struct link_request *request,
                     const struct baseline *before,
                     const struct baseline *now) {
  *comparison =
      (struct comparison){arena,
                          request,
                          before,
                          now,
                          g_hash_table_new(g_int64_hash, g_int64_equal),
                          g_hash_table_new(g_str_hash, g_str_equal),
                          g_hash_table_new(g_str_hash, g_str_equal)};
  FOR_EACH (file, before->files)
    g_hash_table_insert(comparison->earlier_files, (char *)file->name,
                        &file->id);
  FOR_EACH (tag, before->inputs)
    g_hash_table_add(comparison->earlier_inputs, tag);
  FOR_EACH (module, before->modules)
    g_hash_table_insert(comparison->earlier_modules,
                        (char *)plain_name(module->name), module);
  if (!before->link)
    return;
  if (!digest_equal(&before->worker, &now->worker))
    give(arena, &comparison->common, (struct reason){"compiler"},
         "the compiler in ltod changed");
  compare_options(comparison, &options_schema, "",
                  (const char *)&before->options, (const char *)&now->options);
}

void comparison_fini(struct comparison *comparison) {
  g_hash_table_unref(comparison->earlier_inputs);
  g_hash_table_unref(comparison->earlier_modules);
  g_hash_table_unref(comparison->earlier_files);
}

bool comparison_is_new_input(const struct comparison *comparison,
                             const struct digest *id) {
  uint64_t tag = baseline_tag(id);
  return !g_hash_table_contains(comparison->earlier_inputs, &tag);
}

const struct module_state *
comparison_earlier(const struct comparison *comparison, const char *name) {
  return g_hash_table_lookup(comparison->earlier_modules, plain_name(name));
}

static void name_changed_files(const struct comparison *comparison,
                               const struct job *job,
                               struct job_record *record) {
  FOR_EACH (file, job->files) {
    const struct digest *id =
        g_hash_table_lookup(comparison->earlier_files, file->name);
    if (id && !digest_equal(id, &file->id))
      give(comparison->arena, record, (struct reason){"file", file->name},
           "reads %s, which changed", file->name);
  }
}

static void name_import(struct arena *arena, struct job_record *record,
                        const struct changed_import *import) {
  static const char *const verbs[] = {[IMPORT_CHANGED] = "imports",
                                      [IMPORT_ADDED] = "now imports",
                                      [IMPORT_REMOVED] = "no longer imports"};
  const char *function = display_symbol(arena, import->function);
  give(arena, record, (struct reason){"import", import->source, function},
       "%s `%s` from %s, which changed",
       verbs[import->change % G_N_ELEMENTS(verbs)], function, import->source);
}

static void name_changed_source(struct arena *arena,
                                const struct job_result *result,
                                const char *source, struct job_record *record) {
  size_t earlier = record->reasons.count;
  FOR_EACH (import, result->changed_imports)
    if (result->level == LEVEL_NONE && *import->function &&
        g_str_equal(import->source, source))
      name_import(arena, record, import);
  if (record->reasons.count == earlier)
    give(arena, record, (struct reason){"import", source},
         "imports from %s, which changed", source);
}

static void name_changed_inputs(const struct comparison *comparison,
                                const struct job *job,
                                const struct job_result *result,
                                struct job_record *record) {
  struct arena *arena = comparison->arena;
  if (job->kind != JOB_BACKEND) {
    FOR_EACH (name, comparison->new_full_inputs)
      give(arena, record, (struct reason){"changed", *name}, "%s changed",
           *name);
    return;
  }
  FOR_EACH (module, job->modules) {
    if (!comparison_is_new_input(comparison, &module->id))
      continue;
    if (module == job->modules.at)
      give(arena, record, (struct reason){"changed", module->name},
           "%s changed", module->name);
    else
      name_changed_source(arena, result, module->name, record);
  }
}

// What is left when no file and no option has changed.
static const char *changed_decision(const struct job *job,
                                    struct decisions before,
                                    struct decisions now) {
  if (job->kind != JOB_BACKEND)
    return "other inputs were added or removed, or use other symbols of it";
  if (!before.own)
    return "the thin link's decisions changed";
  if (before.side_files != now.side_files)
    return "its .dwo or remarks file has another name";
  if (before.own != now.own)
    return "the thin link's decisions changed: the program uses its symbols "
           "differently";
  if (before.sources != now.sources)
    return "the thin link's decisions changed: it imports from other modules";
  return "the thin link's decisions about its imports changed";
}

void comparison_explain(const struct comparison *comparison,
                        const struct job *job, const struct job_result *result,
                        const struct module_state *state,
                        struct job_record *record) {
  struct arena *arena = comparison->arena;
  const struct module_state *earlier =
      comparison_earlier(comparison, state->name);
  if (!earlier) {
    give(arena, record, (struct reason){"new"}, "new: %s",
         comparison->before->link ? "it was not in the previous link"
                                  : "no earlier link of this output is known");
    return;
  }
  if (earlier->result == state->result) {
    give(arena, record, (struct reason){"evicted"}, "evicted from the cache");
    return;
  }
  if (earlier->key != state->key) {
    FOR_EACH (reason, comparison->common.reasons)
      give(arena, record, *reason, "%s", reason->text);
    name_changed_inputs(comparison, job, result, record);
  }
  if (state->result != state->key)
    name_changed_files(comparison, job, record);
  if (!record->reasons.count)
    give(arena, record, (struct reason){"decisions"}, "%s",
         changed_decision(job, earlier->decisions, state->decisions));
}
