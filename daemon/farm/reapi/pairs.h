// Settings of the form name=value,...
#pragma once

#include "proto/base/settings.h"

struct pair {
  char *name;
  char *value;
};

struct pairs {
  LIST(struct pair) items;
};

// The list is sorted, and lives in the arena of `settings`.
int pairs_parse(const struct settings *settings, enum setting setting,
                struct pairs *out, struct error *err);
