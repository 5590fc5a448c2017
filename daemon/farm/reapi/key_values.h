// Settings of the form name=value,...
#pragma once

#include "common/settings/settings.h"

struct key_value {
  char *name;
  char *value;
};

struct key_values {
  LIST(struct key_value) items;
};

// The list is sorted, and lives in the arena of `settings`.
int key_values_parse(const struct settings *settings, enum setting setting,
                     struct key_values *out, struct error *err);
