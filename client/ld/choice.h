// Chooses the native linker for a link.
#pragma once

#include "client/ld/command.h"
#include "common/settings/settings.h"

struct choice {
  enum linker linker;
  const char *program;
};

// Takes the linker that the settings name, or else the fastest installed one
// that gets this link right. The error says what is wrong with each.
int choice_make(struct command *command, const struct settings *settings,
                struct choice *choice, struct error *err);

// Returns the path of a program on PATH or in /usr/bin, or NULL.
const char *choice_find_program(const char *name, struct arena *arena);

// What a linker says to a command line, without linking.
struct verdict {
  bool accepts;
  const char *version;   // The first line of its output.
  const char *complaint; // That of its errors and warnings, or NULL.
};

struct verdict choice_probe(const char *program, text_list arguments,
                            struct arena *arena);
