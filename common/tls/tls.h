// TLS between a thin client and a shared server, for both ends.
#pragma once

#include "common/base/error.h"

#include <openssl/ssl.h>

// How long connecting, the handshake and the greeting may take together.
enum { TLS_GREETING_LIMIT_S = 10 };

G_DEFINE_AUTOPTR_CLEANUP_FUNC(SSL_CTX, SSL_CTX_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SSL, SSL_free)

// Like error_set, and appends the cause that OpenSSL has recorded.
#define tls_error(err, ...)                                                    \
  (error_format(err, false, __VA_ARGS__), tls_append_cause(err), -1)
void tls_append_cause(struct error *err);

// Makes a context that speaks TLS 1.3 only.
SSL_CTX *tls_context_new(const SSL_METHOD *method);

// Splits "host:port" or "[address]:port". The caller frees both parts.
int tls_split_address(const char *address, char **host, char **port,
                      struct error *err);

// Copies both ways between an established session and the socket `plain`.
// Returns when either has ended and what it sent before that is delivered.
void tls_pump(SSL *session, int plain);

// Discards what a client sends, so that it gets as far as reading why it is not
// being served. Returns when the client closes.
void tls_drain(int plain);

// Answers a client's greeting with a refusal, then drains it.
void tls_refuse(int plain, const char *reason);
