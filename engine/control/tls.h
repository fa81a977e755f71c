/* TLS 1.3 with the pre-shared key, and nothing else: no certificate, no older version. */
#pragma once

#include <openssl/ssl.h>

#include "control/key.h"

enum tls_role {
    TLS_CLIENT,
    TLS_SERVER
};

struct tls;

/* Reads the key. */
struct tls *tls_new(enum tls_role role, const char *key_path, struct error *error);
struct tls *tls_new_with(enum tls_role role, const struct key *key, struct error *error);
/* The caller owns the session; `tls` outlives it. */
SSL *tls_session(struct tls *tls) NEVER_NULL;
/* False for an OpenSSL error that only says that the other end has closed the connection. */
bool tls_is_handshake_failure(unsigned long code);
/* Why a handshake failed, from OpenSSL's error code. */
const char *tls_explain(unsigned long code);
void tls_free(struct tls *tls);
