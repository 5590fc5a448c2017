// Turns the arguments of `clang -cc1 -fthinlto-index=` into a link's options.
#pragma once

#include "client/ld/plugin_config.h"

struct translation {
  text_list options; // For ltod_link_option.
  const char *input;
  const char *index;
  const char *output;
  // These are NULL unless the command asks for them.
  const char *dwo_name;
  const char *dwo_output;
  const char *remarks_output;
  bool hides_warnings;
  bool warnings_may_fail;
};

// Fails if ltod cannot make the object that clang would. The error says why.
int translation_make(text_list arguments, struct arena *arena,
                     struct translation *translation, struct error *err);
