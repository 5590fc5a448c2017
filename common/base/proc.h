// /proc, which may be missing, or may show another namespace's processes.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

G_BEGIN_DECLS

bool proc_has_self(void);

// A path that opens this process's program.
const char *proc_own_program(void);

// The text of /proc/PID/NAME, or NULL. Free it.
char *proc_read(pid_t pid, const char *name);

uint64_t proc_resident_bytes(pid_t pid); // 0 if it is not known.

// The letter that ps shows, such as 'T' or 'Z', or 0 if it is not known.
char proc_state(pid_t pid);

G_END_DECLS
