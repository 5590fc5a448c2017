// Answers the questions and commands of `ltod`.
#include "daemon/link/monitor.h"
#include "daemon/server/server.h"

// A query that is answered after some work in the background.
struct pending {
  struct server *server;
  enum query_kind kind;
  struct channel *const *client;
  background_fn *done;
  void *context;
  struct sweep swept;
};

static void send_answer(struct channel *client, const struct schema *schema,
                        const void *record) {
  g_autoptr(GBytes) bytes = record_encode(schema, record);
  channel_send(client, MESSAGE_ANSWER, &answer_schema,
               &(struct answer){.record = span_of_bytes(bytes)});
}

static struct status status_of(const struct server *server) {
  const struct sched *sched = &server->services.sched;
  const struct settings *settings = server->settings;
  return (struct status){
      .pid = (uint32_t)uv_os_getpid(),
      .version = LTOD_VERSION,
      .dir = settings->of[SETTING_DIR].text,
      .uptime_ms =
          (uint64_t)(g_get_monotonic_time() - server->started_us) / 1000,
      .links = server->services.links.length,
      .running_jobs = sched->used.cores,
      .queued_jobs = sched_queued(sched),
      .workers = sched->workers.length,
      .cores = sched->budget.cores,
      .memory_budget_bytes = sched->budget.memory_bytes,
      .cache_limit_bytes = settings->of[SETTING_CACHE_SIZE].number};
}

static void send_status(const struct server *server, struct channel *client) {
  struct status status = status_of(server);
  send_answer(client, &status_schema, &status);
}

static void send_overview(const struct server *server, struct channel *client) {
  g_autoptr(arena_t) arena = arena_new();
  struct overview overview = {status_of(server)};
  monitor_overview(&server->services, arena, &overview);
  send_answer(client, &overview_schema, &overview);
}

static void sweep(void *context) {
  static const enum sweep_kind kinds[] = {[QUERY_CACHE_VERIFY] = SWEEP_VERIFY,
                                          [QUERY_CACHE_PRUNE] = SWEEP_PRUNE,
                                          [QUERY_CACHE_CLEAR] = SWEEP_CLEAR};
  struct pending *pending = context;
  pending->swept = store_manager_sweep(pending->server->services.store_manager,
                                       kinds[pending->kind]);
}

static void on_ready(void *context) {
  g_autofree struct pending *pending = context;
  if (*pending->client && pending->kind == QUERY_FLUSH)
    send_status(pending->server, *pending->client);
  else if (*pending->client)
    send_answer(*pending->client, &sweep_schema, &pending->swept);
  pending->done(pending->context);
}

void query_answer(struct server *server, struct channel *const *client,
                  const struct query *query, background_fn *done,
                  void *context) {
  struct services *services = &server->services;
  struct pending pending = {server, query->kind, client, done, context};
  switch (query->kind) {
  case QUERY_STATUS:
    send_status(server, *client);
    break;
  case QUERY_STOP:
    send_status(server, *client);
    server_stop(server, SERVER_STOPPED);
    break;
  case QUERY_ACTIVITY:
    send_overview(server, *client);
    break;
  case QUERY_FLUSH:
    serial_push(services->loop, &services->writes, NULL, on_ready,
                g_memdup2(&pending, sizeof pending));
    return;
  case QUERY_CACHE_VERIFY:
  case QUERY_CACHE_PRUNE:
  case QUERY_CACHE_CLEAR:
    serial_push(services->loop, &server->sweeps, sweep, on_ready,
                g_memdup2(&pending, sizeof pending));
    return;
  default:
    channel_send(
        *client, MESSAGE_ANSWER, &answer_schema,
        &(struct answer){.error = "the daemon does not know this query"});
  }
  done(context);
}
