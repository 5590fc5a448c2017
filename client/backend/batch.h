// Runs ThinLTO backend commands as one link of the daemon.
#pragma once

#include "client/ld/plugin_config.h"
#include "common/settings/settings.h"

#include <ltod/ltod.h>

struct batch_job {
  text_list command; // The compiler comes first.
  // Known to a caller whose commands differ in nothing else. In a batch of one
  // job they may be NULL, and then the compiler says what they are.
  const char *input;
  const char *index;
  const char *output;
  text_list sources; // Those that the index names, as far as they are known.
  // Side files that the command does not ask for, or NULL.
  const char *dwo;
  const char *remarks;
};

struct batch {
  const char *program; // Starts each message.
  const char *name;    // For the history, if the jobs' files are known.
  const struct settings *settings;
  LIST(struct batch_job) jobs; // At least one. All have the same options.
  text_list options; // For ltod_link_option, after those of the commands.
  // What follows -cc1 for the first job. If there is nothing, clang is asked.
  text_list first_arguments;
};

// Writes every job's outputs. With LTOD_UNSUPPORTED, the caller must run the
// commands as they are, and the user has been told if that is a surprise.
enum ltod_status batch_run(const struct batch *batch);
