// What was compiled and what was reused, for one link or for all.
#pragma once

#include "common/records/counters.h"

void counts_print(const struct counters *counters);
