// What the history keeps of a link: one file, named by the link's number.
#pragma once

#include "common/records/counters.h"

#define HISTORY_FOLDER "history"

// One cause of a job. docs/observing.md lists the kinds.
struct reason {
  const char *kind;
  const char *subject;  // The file or option that it is about, if any.
  const char *function; // For an import, if it is known.
  const char *text;     // The same, for people.
};

// A job that a link ran, or waited for.
struct job_record {
  const char *module; // Its source file.
  const char *input;  // The linker's name for its bitcode.
  const char *rung;   // The cache level that had it, or "none".
  LIST(struct reason) reasons;
  const char *code_obstacle;
  bool remote;
  bool shared;
  uint64_t start_us; // Since the link began.
  uint64_t wall_us;
  uint64_t cpu_us;
  uint64_t peak_bytes;
  uint64_t input_bytes; // With the modules that it imports from.
  uint64_t object_bytes;
  uint32_t functions_reused;
  uint32_t functions_optimized;
  uint32_t code_reused;
  uint32_t code_compiled;
  LIST(struct sample) samples;
};

// The CPU time that each cache spared, estimated from earlier compiles.
struct savings {
  uint64_t link_us;
  uint64_t backend_us;
  uint64_t module_us;
  uint64_t function_us;
};

// A stage of the link in the daemon. One may come more than once.
struct step_record {
  const char *name;
  uint64_t start_us; // Since the link began.
  uint64_t wall_us;
};

struct link_record {
  uint64_t id;
  const char *output;
  const char *directory;
  const char *outcome; // "ok", "failed", "cancelled" or "fallback".
  const char *error;
  const char *fallback; // Why the toolchain's own LTO did the link, if so.
  const char *version;  // Of ltod and LLVM.
  uint64_t started_unix_us;
  uint64_t wall_us; // From the request to the reply, so without the linker.
  // The linker's own time, as far as it has told: 0 if it has not.
  uint64_t linker_before_us;
  uint64_t linker_after_us;
  LIST(struct step_record) steps;
  uint32_t cores;
  uint32_t inputs;
  uint32_t objects;
  struct counters counters;
  struct savings saved;
  // The link that the reasons compare this one with, or 0, and the inputs that
  // were not in it.
  uint64_t baseline;
  LIST(const char *) changed_inputs;
  struct profile_match profile;
  struct text_sizes text; // Of all its objects.
  struct job_record plan; // All zero if the link cache had the answer.
  LIST(struct job_record) jobs;
};

struct link_ids {
  LIST(uint64_t) newest_first;
};

extern const struct schema link_record_schema, reason_schema;

// Free both.
char *history_folder(const struct cache_dir *cache);
char *history_path(const struct cache_dir *cache, uint64_t id);

struct link_ids history_list(const struct cache_dir *cache,
                             struct arena *arena);

int history_read(const struct cache_dir *cache, uint64_t id,
                 struct arena *arena, struct link_record *record,
                 struct error *err);
