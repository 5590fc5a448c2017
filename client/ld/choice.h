// Chooses the native linker for a link, and words the command for it.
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

// The arguments for `linker`, with nothing about LTO in them.
text_list choice_arguments(const struct command *command, enum linker linker);

// Returns the path of a program on PATH or in /usr/bin, or NULL.
const char *choice_find_program(const char *name, struct arena *arena);

// Whether `program` takes `arguments`. It links nothing. `complaint` is the
// first line of its errors and warnings, or NULL.
bool choice_probe(const char *program, text_list arguments, struct arena *arena,
                  const char **complaint);

// Replaces this process with the linker, which loads `plugin` with `options`.
// It returns only on failure.
int choice_exec(const struct command *command, const struct choice *choice,
                const char *plugin, text_list options, struct error *err);
