#include "daemon/history/baseline.h"

#include "daemon/history/history.h"

static SCHEMA(decisions, FIELD(decisions, own), FIELD(decisions, sources),
              FIELD(decisions, side_files));
static SCHEMA(module_state, FIELD(module_state, name), FIELD(module_state, key),
              FIELD(module_state, result),
              CHILD(module_state, decisions, decisions));
SCHEMA(baseline, FIELD(baseline, link), FIELD(baseline, plan),
       FIELD(baseline, worker), CHILD(baseline, options, options),
       CHILD_LIST(baseline, files, file), FIELD_LIST(baseline, inputs),
       CHILD_LIST(baseline, modules, module_state));

uint64_t baseline_tag(const struct digest *digest) {
  uint64_t tag = 0;
  memcpy(&tag, digest->bytes, sizeof tag);
  return tag;
}

static uint32_t tag_of(struct span data) {
  struct digest digest = digest_fingerprint(data);
  return (uint32_t)baseline_tag(&digest) | 1;
}

struct decisions baseline_decisions(const struct job *job) {
  g_autoptr(GString) sources = g_string_new(NULL);
  FOR_EACH (module, job->modules)
    g_string_append_printf(sources, "%s\n", module->name);
  g_autofree char *side_files = g_strconcat(
      job->side_files.dwo_name, "\n", job->side_files.remarks_output, NULL);
  return (struct decisions){tag_of(job_own_facts(job)),
                            tag_of(span_of_text(sources->str)),
                            tag_of(span_of_text(side_files))};
}

// Bazel runs each action in a new folder, under its workspace's `sandbox`.
static const char *lasting_directory(const struct link_request *request,
                                     struct arena *arena) {
  const char *sandbox = g_strrstr(request->directory, "/sandbox/");
  if (!sandbox || !g_str_has_prefix(request->output, "bazel-out/"))
    return request->directory;
  return arena_text(arena, span_of(request->directory,
                                   (size_t)(sandbox - request->directory)));
}

const char *baseline_path(const struct cache_dir *cache,
                          const struct link_request *request,
                          struct arena *arena) {
  struct hasher hasher;
  hasher_init(&hasher, "baseline");
  hasher_add_text(&hasher, lasting_directory(request, arena));
  hasher_add_text(&hasher, request->output);
  struct digest name = hasher_finish(&hasher);
  return arena_printf(arena, "%s/" HISTORY_FOLDER "/output-%.16s", cache->path,
                      digest_hex(&name).text);
}
