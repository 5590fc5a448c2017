// Answers the questions and commands of `ltod`.
#include "daemon/server/server.h"

struct sweeping {
  struct keeper *keeper;
  enum sweep_kind kind;
  struct sweep result;
  struct channel *const *client;
  background_fn *done;
  void *context;
};

static void send_answer(struct channel *client, const struct schema *schema,
                        const void *record) {
  g_autoptr(GBytes) bytes = record_encode(schema, record);
  channel_send(client, MESSAGE_ANSWER, &answer_schema,
               &(struct answer){.record = span_of_bytes(bytes)});
}

static void send_status(struct server *server, struct channel *client) {
  const struct sched *sched = &server->services.sched;
  const struct settings *settings = server->settings;
  struct status status = {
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
  send_answer(client, &status_schema, &status);
}

static void sweep(void *context) {
  struct sweeping *sweeping = context;
  sweeping->result = keeper_sweep(sweeping->keeper, sweeping->kind);
}

static void on_swept(void *context) {
  g_autofree struct sweeping *sweeping = context;
  if (*sweeping->client)
    send_answer(*sweeping->client, &sweep_schema, &sweeping->result);
  sweeping->done(sweeping->context);
}

void query_answer(struct server *server, struct channel *const *client,
                  const struct query *query, background_fn *done,
                  void *context) {
  struct sweeping sweeping = {
      server->services.keeper, SWEEP_PRUNE, {0}, client, done, context};
  switch (query->kind) {
  case QUERY_STATUS:
    send_status(server, *client);
    break;
  case QUERY_STOP:
    send_status(server, *client);
    server_stop(server);
    break;
  case QUERY_CACHE_VERIFY:
  case QUERY_CACHE_CLEAR:
    sweeping.kind =
        query->kind == QUERY_CACHE_CLEAR ? SWEEP_CLEAR : SWEEP_VERIFY;
    __attribute__((fallthrough));
  case QUERY_CACHE_PRUNE:
    background(server->services.loop, sweep, on_swept,
               g_memdup2(&sweeping, sizeof sweeping));
    return;
  default:
    channel_send(
        *client, MESSAGE_ANSWER, &answer_schema,
        &(struct answer){.error = "the daemon does not know this query"});
  }
  done(context);
}
