#include "daemon/sched/costs.h"

enum {
  SLOTS = 1 << 15,
  // For a module not seen before: a worker, and a share per instruction.
  BASE_US = 3000,
  US_PER_INSTRUCTION = 25,
  BASE_BYTES = 96 << 20,
  BYTES_PER_INSTRUCTION = 4096,
  // Data has no instructions. LLVM reads each of its bytes into eight.
  BYTES_PER_BYTE = 12,
  BYTES_PER_US = 100,
};

struct slot {
  uint32_t tag;
  uint32_t weight;
  uint32_t time_ms;
  uint32_t memory_kib;
};

struct costs {
  struct slot slots[SLOTS];
  bool changed;
};

static struct digest table_key(void) {
  return digest_of(span_of_text("costs 1"));
}

struct costs *costs_load(struct store *store) {
  struct costs *costs = g_new0(struct costs, 1);
  struct digest key = table_key();
  auto_entry entry = {0};
  if (store_get(store, ENTRY_COSTS, &key, &entry) &&
      g_bytes_get_size(entry.payload) == sizeof costs->slots)
    memcpy(costs->slots, span_of_bytes(entry.payload).data,
           sizeof costs->slots);
  return costs;
}

void costs_save(struct costs *costs, struct store *store) {
  struct digest key = table_key();
  struct error ignored;
  if (costs->changed)
    store_put(store, ENTRY_COSTS, &key,
              span_of(costs->slots, sizeof costs->slots), span_of(NULL, 0),
              &ignored);
  costs->changed = false;
}

void costs_free(struct costs *costs) {
  g_free(costs);
}

static uint32_t tag_of(const char *module) {
  struct digest digest = digest_fingerprint(span_of_text(module));
  return digest_hash(&digest);
}

// Another module of the same name, or one that has changed beyond recognition,
// shows in its size.
static bool describes(const struct slot *slot, uint32_t tag, uint64_t weight) {
  return slot->tag == tag && slot->weight && weight <= 2ULL * slot->weight &&
         slot->weight <= 2 * weight;
}

struct cost costs_estimate(const struct costs *costs, const char *module,
                           uint64_t weight, uint64_t bytes) {
  uint32_t tag = tag_of(module);
  const struct slot *slot = &costs->slots[tag % SLOTS];
  struct cost cost = {
      BASE_US + (weight * US_PER_INSTRUCTION),
      BASE_BYTES + MAX(weight * BYTES_PER_INSTRUCTION, bytes * BYTES_PER_BYTE)};
  if (describes(slot, tag, weight))
    cost = (struct cost){slot->time_ms * 1000ULL, slot->memory_kib * 1024ULL,
                         true};
  cost.time_us = MAX(cost.time_us, bytes / BYTES_PER_US);
  cost.memory_bytes = MAX(cost.memory_bytes, bytes * BYTES_PER_BYTE);
  return cost;
}

void costs_learn(struct costs *costs, const char *module, uint64_t weight,
                 struct cost cost) {
  uint32_t tag = tag_of(module);
  struct slot *slot = &costs->slots[tag % SLOTS];
  uint32_t time_ms = (uint32_t)(cost.time_us / 1000);
  // A run that reused most functions says little about the next one, so the
  // estimate rises at once but falls slowly.
  if (describes(slot, tag, weight))
    time_ms = MAX(time_ms, slot->time_ms - (slot->time_ms / 8));
  *slot = (struct slot){tag, (uint32_t)weight, time_ms,
                        (uint32_t)(cost.memory_bytes / 1024)};
  costs->changed = true;
}
