// Response files, in GNU's syntax: reading them, and running programs on them.
#pragma once

#include "common/base/arena.h"
#include "common/base/error.h"

// Appends `argument` to `out`, or for "@file" the words of that file, which may
// name further files. As in GNU ld, it stays as it is if there is no such file.
int response_file_expand(const char *argument, struct arena *arena,
                         text_list *out, struct error *err);

// Appends the words of `text` to `out`.
void response_file_split(struct span text, struct arena *arena, text_list *out);

// Returns the vector that runs `program`, or NULL. Arguments that may be too
// long for the kernel go into a response file.
char **response_file_argv(const char *program, text_list arguments,
                          struct arena *arena, struct error *err);

// Replaces this process with `program`. It returns only on failure.
int response_file_exec(const char *program, text_list arguments,
                       struct arena *arena, struct error *err);

// Puts `data` in a file that only this process and its heirs have, so that
// nothing is left to clean up. Returns its path, or NULL.
const char *inherited_file_new(struct span data, struct arena *arena,
                               struct error *err);
