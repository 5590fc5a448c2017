// The options that decide what LLVM makes of a link. All of them are keyed.
#pragma once

#include "common/base/record.h"

G_BEGIN_DECLS

enum relocation {
  RELOCATION_FROM_MODULE, // For -r: each module's PIC level decides.
  RELOCATION_STATIC,
  RELOCATION_PIC,
};

enum unified_mode { UNIFIED_OFF, UNIFIED_THIN, UNIFIED_FULL };

// What a link makes instead of objects.
enum emit_kind {
  EMIT_OBJECTS,
  EMIT_ASSEMBLY,
  EMIT_INTERNALIZED_BITCODE, // LLVMgold's emit-llvm.
  EMIT_OPTIMIZED_BITCODE,    // lld's --lto-emit-llvm.
  EMIT_INDEX,                // thinlto-index-only.
  EMIT_NOTHING,
};

// Options that ask to see LLVM at work. Their files are named after the user's
// inputs, so a link with any of them runs as one job and is not cached.
struct inspect_options {
  enum emit_kind emit;
  bool save_temps;
  bool emit_index_files; // Beside the objects.
  bool emit_imports_files;
  const char *object_list;    // The value of thinlto-index-only.
  const char *prefix_replace; // "old;new" or "old;new;objects".
  const char *stats_file;
  const char *time_trace_file;
  uint32_t time_trace_granularity_us;
};

struct remark_options {
  const char *file;
  const char *passes;
  const char *format;
  const char *hotness_threshold; // A number, "auto", or empty.
  bool with_hotness;
};

// The finest work that is reused, as in the setting `reuse`.
enum reuse { REUSE_FUNCTIONS, REUSE_MODULES, REUSE_BACKENDS };

struct options {
  enum reuse reuse;
  uint32_t opt_level;     // 0 to 3.
  uint32_t codegen_level; // 0 to 3.
  uint32_t partitions;    // Of full LTO code generation; 0 means 1.
  enum relocation relocation;
  enum unified_mode unified;
  const char *cpu;
  const char *triple; // Forced on all modules unless empty.
  // Defaults that -function-sections and -data-sections override.
  bool function_sections;
  bool data_sections;
  bool address_significance;
  bool relax_relocations;
  bool disable_verify;
  bool disable_unrolling;
  bool merge_functions;
  bool whole_program_visibility;
  // Whole-program visibility then holds only if native objects have RTTI.
  bool validate_type_infos;
  bool all_vtables_have_type_infos;
  bool always_emit_full_object; // For obj-path.
  bool debug_pass_manager;
  const char *pass_pipeline;
  const char *alias_pipeline;
  const char *dwo_dir;
  // Files go by content, so that their paths are not part of any key.
  struct digest sample_profile;
  struct digest profile_remapping;
  struct digest cs_profile;
  struct digest block_sections_list;
  bool cs_profile_generate;
  const char *cs_profile_output;
  bool no_profile_mismatch_warning;
  bool all_block_sections;
  bool unique_block_section_names;
  bool block_address_map;
  struct remark_options remarks;
  struct inspect_options inspect;
  LIST(const char *) llvm_args; // For LLVM's own option parser.
  // The daemon sets this, once a plan has seen the target. LLVM keeps the size
  // of addresses in the first debug info that a process writes.
  bool has_short_pointers;
};

extern const struct schema options_schema;

// Whether any of the inspect options is set.
bool options_inspect(const struct options *options);

// Whether the paths of the inputs can reach the link's output.
bool options_read_paths(const struct options *options);

// Whether the name in one of LLVM's options, such as "-inline-threshold=5",
// fits one of these globs, which end with NULL.
bool llvm_option_matches(const char *option, const char *const *patterns);

G_END_DECLS
