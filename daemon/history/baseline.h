// What the last successful link of one output was made from. The next link is
// held against it to find out why its jobs ran. It is in no key, so digests are
// shortened to tags.
#pragma once

#include "common/records/counters.h"

// The parts of a job that the thin link decides. All are 0 if they are unknown,
// as the plan does not describe a job whose object is in the store.
struct decisions {
  uint32_t own;     // About the module's own symbols.
  uint32_t sources; // Which modules it imports from.
  uint32_t side_files;
};

struct module_state {
  const char *name;
  uint64_t key;
  uint64_t result; // The key, with the files that the job read.
  struct decisions decisions;
};

struct baseline {
  uint64_t link;
  struct digest plan; // The key of the whole link.
  struct digest worker;
  struct options options;
  LIST(struct file) files; // Those that assembly and LLVM's options read.
  LIST(uint64_t) inputs;
  LIST(struct module_state) modules;
};

extern const struct schema baseline_schema;

uint64_t baseline_tag(const struct digest *digest);
struct decisions baseline_decisions(const struct job *job);

// The file for the links with this request's directory and output.
const char *baseline_path(const struct cache_dir *cache,
                          const struct link_request *request,
                          struct arena *arena);
