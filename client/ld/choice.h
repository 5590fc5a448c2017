// Chooses the native linker for a link.
#pragma once

#include "client/ld/command.h"
#include "proto/base/settings.h"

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

// Whether `program` takes `arguments`. It links nothing. `complaint` is the
// first line of its errors and warnings, or NULL.
bool choice_probe(const char *program, text_list arguments, struct arena *arena,
                  const char **complaint);
