// What the daemon lends to its links.
#pragma once

#include "common/settings/settings.h"
#include "common/store/manager.h"
#include "daemon/farm/farm_client.h"
#include "daemon/sched/sched.h"

struct services {
  uv_loop_t *loop;
  struct store store;
  struct store_manager *store_manager;
  struct costs *costs;
  struct worker_program program;
  struct sched sched;
  struct farm_clients farms;
  struct settings link_defaults;
  GQueue links;  // Those that have not finished.
  GQueue writes; // To the history, for serial_push.
  uint64_t history_limit_bytes;
  bool is_private;
};
