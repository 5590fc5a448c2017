#include "daemon/farm/reapi/endpoint.h"

#include "daemon/farm/reapi/key_values.h"

static Reapi__ServerCapabilities *
call_get_capabilities(const struct endpoint *endpoint,
                      struct rpc_context *rpc) {
  Reapi__GetCapabilitiesRequest request = REAPI__GET_CAPABILITIES_REQUEST__INIT;
  request.instance_name = endpoint->instance;
  return rpc_call(rpc, REAPI_SERVICE "Capabilities/GetCapabilities", &request,
                  &reapi__server_capabilities__descriptor);
}

bool endpoint_ping(const struct endpoint *endpoint) {
  auto_rpc_context rpc;
  rpc_context_init(&rpc, endpoint->connection);
  return call_get_capabilities(endpoint, &rpc) != NULL;
}

// Leaves the server most of remote_timeout for its answer. HTTP/2's own pings
// would not do: servers hang up on frequent ones, and a gateway answers them.
static void *keep_alive(void *context) {
  const struct endpoint *endpoint = context;
  const struct connection *connection = endpoint->connection;
  int64_t quiet_us = (int64_t)MAX(connection->timeout_ms, 100) * 1000 / 6;
  for (;;) {
    g_usleep((gulong)quiet_us);
    if (endpoint->executions &&
        g_get_monotonic_time() - connection->heard_us >= quiet_us)
      endpoint_ping(endpoint);
  }
  return NULL;
}

int endpoint_init(struct endpoint *endpoint, struct connection *connection,
                  const struct settings *settings, struct error *err) {
  *endpoint = (struct endpoint){
      connection, (char *)settings->of[SETTING_REMOTE_INSTANCE].text,
      REAPI__PLATFORM__INIT};
  g_mutex_init(&endpoint->lock);
  struct key_values pairs;
  if (key_values_parse(settings, SETTING_REMOTE_PLATFORM, &pairs, err) < 0)
    return -1;
  LIST(Reapi__Property *) properties = {0};
  FOR_EACH (pair, pairs.items) {
    Reapi__Property *property =
        arena_alloc(settings->arena, 1, sizeof *property);
    reapi__property__init(property);
    property->name = pair->name;
    property->value = pair->value;
    list_push(settings->arena, properties, property);
  }
  endpoint->platform.properties = properties.at;
  endpoint->platform.n_properties = properties.count;
  g_thread_unref(g_thread_new("keep-alive", keep_alive, endpoint));
  return 0;
}

static bool knows_sha256(const Reapi__CacheCapabilities *cache) {
  for (size_t i = 0; cache && i < cache->n_digest_functions; i++)
    if (cache->digest_functions[i] == REAPI__DIGEST_FUNCTION__SHA256)
      return true;
  return false;
}

static int ask_capabilities(struct endpoint *endpoint,
                            struct rpc_context *rpc) {
  Reapi__ServerCapabilities *offer = call_get_capabilities(endpoint, rpc);
  if (!offer)
    return -1;
  if (!knows_sha256(offer->cache))
    return rpc_fail(rpc, GRPC_STATUS_UNIMPLEMENTED,
                    "it does not name blobs by SHA-256");
  endpoint->minor_version =
      offer->high_api_version ? offer->high_api_version->minor : 0;
  endpoint->executes = offer->execution && offer->execution->exec_enabled;
  endpoint->takes_results =
      offer->cache->action_cache && offer->cache->action_cache->update_enabled;
  endpoint->cas =
      cas_new(endpoint->instance, offer->cache->max_batch_total_size_bytes);
  return 0;
}

int endpoint_get_capabilities(struct endpoint *endpoint,
                              struct rpc_context *rpc) {
  g_mutex_lock(&endpoint->lock);
  int rc = endpoint->cas ? 0 : ask_capabilities(endpoint, rpc);
  g_mutex_unlock(&endpoint->lock);
  return rc;
}
