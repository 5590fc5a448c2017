// What modules have cost to compile. Being only a hint for the order of jobs,
// the table has a fixed size and forgets on a collision.
#pragma once

#include "common/store/store.h"

struct cost {
  uint64_t time_us;
  uint64_t memory_bytes;
  bool measured; // The module has been compiled before.
};

struct costs;

struct costs *costs_load(struct store *store);
void costs_save(struct costs *costs, struct store *store); // If it has changed.
void costs_free(struct costs *costs);

// `weight` is the module's size in instructions, imports included, and `bytes`
// that of its bitcode.
struct cost costs_estimate(const struct costs *costs, const char *module,
                           uint64_t weight, uint64_t bytes);
void costs_learn(struct costs *costs, const char *module, uint64_t weight,
                 struct cost cost);
