// Checks a toolchain and its bitcode, and says what to change.
#pragma once

#include "common/base/record.h"
#include "common/settings/settings.h"

#define DOCTOR_OK "ok"
#define DOCTOR_WARNING "warning" // Links work, but slower than they could.
#define DOCTOR_ERROR "error"     // Links fail.

struct finding {
  const char *check;
  const char *status;
  const char *detail;
  const char *advice; // Empty if the status is ok.
};

struct findings {
  LIST(struct finding) checks;
};

extern const struct schema findings_schema;

struct doctor {
  struct arena *arena;
  const struct settings *settings;
  struct findings findings;
};

void doctor_note(struct doctor *doctor, const char *check, const char *status,
                 const char *advice, const char *format, ...)
    G_GNUC_PRINTF(5, 6);

// The installation, the compiler, the linkers and the cache. It changes
// nothing.
void doctor_check_toolchain(struct doctor *doctor);

// Objects and archives, and directories that hold some.
void doctor_check_bitcode(struct doctor *doctor, char *const *paths);
