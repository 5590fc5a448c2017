// The machines that ltod links for, by the names that each tool gives them.
#pragma once

#include <stdbool.h>

struct target {
  const char *emulation; // The value of a linker's -m.
  const char *triples;   // A pattern of those that bitcode may have.
  const char *host;      // The machine whose own GNU linkers can link for it.
  const char *prefix;    // Of the GNU linkers on other machines.
};

// Returns NULL for any other target. `emulation` may be NULL.
const struct target *target_of_emulation(const char *emulation);

bool target_takes(const struct target *target, const char *triple);
