// The stage that holds a link's objects against those that LLVM alone makes.
#pragma once

#include <stdbool.h>

struct link;

bool verify_is_asked_for(const struct link *link);
void verify_objects(struct link *link);
