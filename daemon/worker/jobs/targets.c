#include "daemon/worker/jobs/targets.h"

int targets_check(struct run *run, const struct summaries *summaries,
                  struct error *err) {
  const char *forced = run->job->options.triple;
  const char *checked = "";
  unsigned pointer_bytes = sizeof(uint64_t);
  for (uint32_t i = 0; i < run->job->modules.count; i++) {
    const char *triple =
        *forced ? forced : summaries->modules[i]->summary.triple;
    if (!*triple || g_str_equal(triple, checked))
      continue;
    unsigned bytes = bridge_pointer_bytes(triple);
    if (!bytes || (*checked && bytes != pointer_bytes)) {
      activity_set_module(i);
      run->result.outcome = OUTCOME_UNSUPPORTED;
      return bytes
                 ? error_set(err, "its target, %s, does not go with %s", triple,
                             checked)
                 : error_set(err, "ltod has no code generator for %s", triple);
    }
    checked = triple;
    pointer_bytes = bytes;
  }
  run->result.has_other_pointers = (pointer_bytes < sizeof(uint64_t)) !=
                                   run->job->options.has_short_pointers;
  if (run->result.has_other_pointers)
    return error_set(err, "the worker is for another target");
  return 0;
}
