// Questions to a cache and its daemon. None starts a daemon or makes a cache.
#pragma once

#include "client/cli/cli.h"
#include "common/settings/cache_dir.h"
#include "common/wire/messages.h"

// A result besides 0 and failure: there is no cache, or no daemon.
enum { ASK_ABSENT = 1 };

#define auto_cache_dir __attribute__((cleanup(cache_dir_fini))) struct cache_dir

// Sends a query and decodes its answer into `arena`.
int ask_daemon(const struct cli *cli, enum query_kind kind,
               const struct schema *schema, struct arena *arena, void *answer,
               struct error *err);

// Opens the cache, once its files tell of every link that has returned.
int ask_cache(const struct cli *cli, struct cache_dir *cache,
              struct error *err);
