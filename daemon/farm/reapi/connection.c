#include "daemon/farm/reapi/connection.h"

#include "common/base/io.h"
#include "daemon/farm/reapi/key_values.h"

#include <grpc/grpc_security.h>

enum { RESPONSE_LIMIT_BYTES = 16 << 20 };

static int read_headers(struct connection *connection,
                        const struct settings *settings, struct error *err) {
  struct key_values pairs;
  if (key_values_parse(settings, SETTING_REMOTE_HEADERS, &pairs, err) < 0)
    return -1;
  FOR_EACH (pair, pairs.items) {
    g_autofree char *lower = g_ascii_strdown(pair->name, -1);
    char *name = arena_text(settings->arena, span_of_text(lower));
    grpc_metadata header = {grpc_slice_from_static_string(name),
                            grpc_slice_from_static_string(pair->value)};
    if (!grpc_header_key_is_legal(header.key) ||
        !grpc_header_nonbin_value_is_legal(header.value))
      return error_set(err, "remote_headers has a character that HTTP forbids");
    list_push(settings->arena, connection->headers, header);
    // A server may quote "Bearer x" as "x".
    char *last_space = strrchr(pair->value, ' ');
    if (*pair->value)
      list_push(settings->arena, connection->secrets,
                last_space ? last_space + 1 : pair->value);
  }
  return 0;
}

// Leaves `*text` alone if the setting names no file.
static int read_pem(const struct settings *settings, enum setting setting,
                    const char **text, struct error *err) {
  if (!settings_has(settings, setting))
    return 0;
  g_autoptr(GBytes) bytes = io_read_file(settings->of[setting].text, err);
  if (!bytes)
    return -1;
  *text = arena_text(settings->arena, span_of_bytes(bytes));
  return 0;
}

static grpc_channel_credentials *
make_credentials(const struct settings *settings, bool secure,
                 struct error *err) {
  const char *roots = NULL;
  grpc_ssl_pem_key_cert_pair own = {0};
  if (read_pem(settings, SETTING_REMOTE_CA, &roots, err) < 0 ||
      read_pem(settings, SETTING_REMOTE_CERT, &own.cert_chain, err) < 0 ||
      read_pem(settings, SETTING_REMOTE_KEY, &own.private_key, err) < 0)
    return NULL;
  if (!own.cert_chain != !own.private_key)
    error_format(err, false, "remote_cert and remote_key go together");
  else if (secure)
    return grpc_ssl_credentials_create(roots, own.cert_chain ? &own : NULL,
                                       NULL, NULL);
  else if (roots || own.cert_chain)
    error_format(err, false, "certificates are set, so use grpcs://");
  else
    return grpc_insecure_credentials_create();
  return NULL;
}

static int open_grpc(struct connection *connection,
                     const struct settings *settings, struct error *err) {
  g_autofree char *scheme = NULL;
  g_autofree char *host = NULL;
  int port = 0;
  const char *address = settings->of[SETTING_REMOTE].text;
  if (strchr(address, '@') ||
      !g_uri_split_network(address, G_URI_FLAGS_NONE, &scheme, &host, &port,
                           NULL) ||
      !g_strv_contains((const char *[]){"grpc", "grpcs", NULL}, scheme))
    return error_set(err, "remote must have the form grpc[s]://host:port");
  bool secure = strcmp(scheme, "grpcs") == 0;
  grpc_channel_credentials *credentials =
      make_credentials(settings, secure, err);
  if (!credentials)
    return -1;
  if (port < 0)
    port = secure ? 443 : 80;
  g_autofree char *target = g_strdup_printf(
      strchr(host, ':') ? "dns:///[%s]:%d" : "dns:///%s:%d", host, port);
#define NUMBER(name, number)                                                   \
  {                                                                            \
    GRPC_ARG_INTEGER, name, {                                                  \
      .integer = (number)                                                      \
    }                                                                          \
  }
  grpc_arg arguments[] = {
      NUMBER(GRPC_ARG_MAX_RECEIVE_MESSAGE_LENGTH, RESPONSE_LIMIT_BYTES),
      NUMBER(GRPC_ARG_ENABLE_RETRIES, 0),
      // A farm that comes back is found again by the next link.
      NUMBER(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, CONNECTION_PAUSE_MS),
      NUMBER(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 3 * CONNECTION_PAUSE_MS),
  };
  connection->grpc = grpc_channel_create(
      target, credentials,
      &(grpc_channel_args){G_N_ELEMENTS(arguments), arguments});
  grpc_channel_credentials_release(credentials);
  return 0;
}

int connection_init(struct connection *connection,
                    const struct settings *settings, struct error *err) {
  grpc_init();
  connection->timeout_ms = settings->of[SETTING_REMOTE_TIMEOUT].number;
  connection->action_timeout_ms =
      settings->of[SETTING_REMOTE_ACTION_TIMEOUT].number;
  if (read_headers(connection, settings, err) < 0)
    return -1;
  return open_grpc(connection, settings, err);
}
