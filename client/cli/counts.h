// What was compiled and what was reused, for one link or for all.
#pragma once

#include "daemon/history/ledger.h"

void counts_print(const struct counters *counters);
