// A job is data: blobs by id plus typed options, with no directory and no
// environment. One description serves a local worker, a farm and a replay.
#pragma once

#include "common/records/activity.h"
#include "common/wire/messages.h"

G_BEGIN_DECLS

// A worker reads a job and sends one result. In between it may ask to borrow
// idle cores, with a slots record that the daemon answers in kind.
enum worker_message { WORKER_JOB = 128, WORKER_RESULT, WORKER_BORROW };

// A worker's descriptors. Its stdout and stderr are a file in memory.
enum { WORKER_SOCKET_FD = 3, WORKER_ACTIVITY_FD, WORKER_STORE_FD };

// A worker with this argument gives up all that a job does not need.
#define WORKER_CONFINE_FLAG "--confined"

enum job_kind {
  JOB_SCAN,    // Builds the symbol table of modules[0].
  JOB_PLAN,    // The thin link, and full LTO up to code generation.
  JOB_BACKEND, // Imports into modules[0] from the rest, and compiles it.
  JOB_CODEGEN, // Generates code for modules[0], which is optimized already.
  JOB_CHECK,   // Reads every module whole, to find the one that is damaged.
  JOB_VERIFY,  // Has LLVM alone do a link, and compares the objects.
};

struct job_module {
  // A backend knows a module by the source file that its bitcode names, so that
  // no path is in its key. Its imports come in the order of its modules.
  const char *name;
  struct digest id;
  struct span hash;        // For a backend: LLVM's hash of the module.
  struct span resolutions; // For a plan.
  // For a plan: the place of its path among the sorted paths of all modules,
  // which is the order in which LLVM imports from them.
  uint32_t rank;
};

// All that one backend learns from the thin link.
struct backend_index {
  struct span facts; // Linkages, imports and the like; see bridge/codec/fact.h.
  struct span shard; // LLVM's own index, only if it has more to tell.
  uint64_t flags;
  uint64_t block_count;
  bool
      needs_index; // The optimizer reads it too, so import is not its last use.
  uint64_t own_fact_bytes; // The first facts, which are not about imports.
};

// The files that a backend writes beside its object. Any may be empty.
struct side_files {
  const char *dwo_name;
  const char *dwo_output;
  const char *remarks_output;
};

struct expected_object {
  uint32_t task;
  uint32_t input;
  struct digest key;
};

// What a link has got, and which part of it one job checks.
struct verification {
  LIST(struct expected_object) objects;
  uint32_t share;
  uint32_t share_count;
};

struct job {
  enum job_kind kind;
  struct options options;
  LIST(struct job_module) modules;
  LIST(struct shard) shards;
  struct backend_index index;
  struct side_files side_files;
  const char *output; // Only for options_inspect(), which names files after it.
  bool has_paths; // The modules' names are their paths, which LLVM is to see.
  bool is_mostly_data; // Its key in the module cache would cost a compile.
  struct verification verification;
  // Covers everything above, and the worker. The result is stored under it.
  struct digest key;
  // The same, less the contents of imported modules and the facts about them.
  struct digest shape;

  // The daemon sets the rest for each run; they are in no key.
  LIST(struct file) files; // What the link's client has said about names.
  bool verify;             // For a plan: hold it against LLVM's own thin link.
  bool describe_all; // For a plan: also describe jobs that seem to be cached.
  bool reuse_only;   // For a backend: fail rather than compile.
};

// One object of a link.
struct planned {
  uint32_t task;
  uint32_t input; // The link's input that it comes from, or NO_INPUT.
  const char *name;
  struct digest key;
  uint64_t weight; // IR instructions to compile.
  uint64_t bytes;  // Of its bitcode, which shows how much data it has.
  struct span job; // A job record. Empty if the store seems to have the key.
};

#define NO_INPUT UINT32_MAX

struct plan {
  LIST(struct planned) objects;
};

struct job_output {
  const char *name;
  struct span data;
};

// A function that a profile has and the program lacks.
struct stale_function {
  const char *name;
  uint64_t samples;
};

// How much of a link's profile is about functions that the link defines.
struct profile_match {
  const char *kind; // "sample", "instrumented", or empty if there is none.
  uint64_t samples;
  uint64_t matched_samples;
  uint32_t functions;
  uint32_t matched_functions;
  LIST(struct stale_function) stale; // The hottest.
};

// Bytes of code. The total includes the other two.
struct text_sizes {
  uint64_t total;
  uint64_t hot;
  uint64_t cold;
};

// What a job made beside its object. It is stored as the entry's meta.
struct product {
  LIST(struct diagnostic) diagnostics;
  LIST(struct job_output) outputs;
  // If there are any, this entry only points to another: the job read these
  // files, and its result lies under job_key_with_reads().
  LIST(const char *) reads;
  struct text_sizes text;       // Of the object.
  struct profile_match profile; // From a plan.
};

// The first cache that had the answer.
enum cache_level { LEVEL_NONE, LEVEL_LINK, LEVEL_BACKEND, LEVEL_MODULE };

enum import_change { IMPORT_CHANGED, IMPORT_ADDED, IMPORT_REMOVED };

// How what a backend imports differs from the last job of the same shape.
struct changed_import {
  const char *source;
  // A symbol. It is empty if no function's instructions differ, but a variable,
  // a declaration, a type or the debug info does.
  const char *function;
  enum import_change change;
};

// The reason of a job whose diagnostics say it all.
#define JOB_REPORTED_ERRORS "LLVM reported errors"

struct job_result {
  enum outcome outcome;
  const char *reason;
  // If either has items, the job must run again once the daemon has them.
  struct want want;
  // Where the object is stored. It differs from the job's key if files were
  // read.
  struct digest key;
  // From a job that failed, and from a plan; others leave it in the store.
  struct product product;
  struct plan plan;
  enum cache_level level;
  bool worker_exits;
  uint64_t cpu_us;
  uint64_t peak_bytes;
  // The function cache: runs of function pipelines, and functions' code.
  uint32_t functions_reused;
  uint32_t functions_optimized;
  uint32_t code_reused;
  uint32_t code_compiled;
  const char *code_obstacle; // Why the module's code cannot be reused, if so.
  // The module cache: a hit that needed no import, and why there was no hit.
  // The list is of the first source that differs, and may be empty if many do.
  bool skipped_import;
  LIST(struct changed_import) changed_imports;
  uint64_t input_bytes; // Of the modules that it read.
  struct samples samples;
  // From a plan: it must run again, with the other value of has_short_pointers.
  bool has_other_pointers;
};

// The payload of a scan's entry.
struct symbols {
  struct span symbol_table;
  struct span string_table;
};

extern const struct schema job_schema, job_module_schema, side_files_schema,
    plan_schema, product_schema, profile_match_schema, text_sizes_schema,
    job_result_schema, symbols_schema;

// The values for `key` and `shape`, from the rest of `job`.
struct digest job_key(const struct job *job, const struct digest *worker);
struct digest job_shape(const struct job *job, const struct digest *worker);

// The first object that two plans do not share, or NULL.
const struct planned *plan_first_difference(const struct plan *a,
                                            const struct plan *b);

// The first facts, which are about the job's own module.
struct span job_own_facts(const struct job *job);

// Unless a job has paths, the ID by which LLVM knows a module is
//
//   mark number ":" name mark
//
// The numbers give LLVM its order. With no name, the number is the link's
// input.
#define JOB_ID_MARK "\x1f"

// Returns `text` with what `replace` gives for each such ID in it.
const char *job_replace_ids(const char *text,
                            const char *(*replace)(uint64_t number,
                                                   const char *name,
                                                   void *context),
                            void *context, struct arena *arena);

struct digest job_key_with_reads(const struct digest *key,
                                 const struct file *reads, size_t count);

// Calls `visit` with the id of every blob that the job may read.
void job_each_blob(const struct job *job,
                   void (*visit)(const struct digest *id, void *context),
                   void *context);

// LLVM keeps options, and some facts about a profile, for the life of its
// process. So a worker only ever runs jobs for which this is the same.
struct digest job_llvm_state(const struct options *options);

// LLVM reads a blob, such as a profile, at this path and its id in hex.
#define JOB_BLOB_PATH "/ltod-blob/"

// The versions that a job's result depends on, for people.
#define JOB_VERSION "ltod " LTOD_VERSION " (LLVM " LTOD_LLVM_VERSION ")"

// Identifies the worker program open at `fd` by its build id, and by that of
// the system's libm.
int job_worker_identity(int fd, struct digest *out, struct error *err);

G_END_DECLS
