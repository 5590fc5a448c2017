// Turns options, as LLVMgold spells them, into the request's typed options.
#pragma once

#include "common/settings/settings.h"
#include "common/wire/options.h"

// Files that options name. The request has their content, not their paths.
enum option_file {
  OPTION_FILE_SAMPLE_PROFILE,
  OPTION_FILE_REMAPPING,
  OPTION_FILE_CS_PROFILE,
  OPTION_FILE_BLOCK_SECTIONS,
  OPTION_FILE_COUNT,
};

struct link_options {
  struct options sent;
  const char *files[OPTION_FILE_COUNT]; // NULL or empty where there is none.
  const char *object_path;
  const char *suffix_replace; // "old;new".
  const char *jobs;
  const char *codegen_level;
  const char *unsupported; // What the last option needs and ltod cannot do.
  bool unified;
  bool thin;
  bool after_llvm_arg; // The next option may be the value of the last.
};

// The defaults are lld's, for a position-independent output.
void link_options_init(struct link_options *options);

enum option_effect { OPTION_UNKNOWN, OPTION_HAS_NO_EFFECT, OPTION_HAS_EFFECT };

// For an option that is not LLVM's own.
enum option_effect link_options_effect(const char *option);

int link_options_parse(struct link_options *options, const char *option,
                       struct arena *arena, struct error *err);

// Settles what depends on several options, or on a setting.
int link_options_finish(struct link_options *options, struct settings *settings,
                        struct error *err);

// Where the digest of a file goes, and what to call the file in a message.
struct digest *link_options_digest(struct link_options *options,
                                   enum option_file file);
const char *link_options_file_kind(enum option_file file);
