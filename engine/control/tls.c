#include "control/tls.h"

#include <openssl/err.h>
#include <string.h>

#define IDENTITY "fabcheck"

struct tls {
    SSL_CTX *context;
    enum tls_role role;
    struct key key;
};

static unsigned copy_key(SSL *session, unsigned char *out, unsigned room)
{
    const struct tls *tls = SSL_CTX_get_app_data(SSL_get_SSL_CTX(session));
    if (room < sizeof(tls->key.bytes))
        return 0;
    memcpy(out, tls->key.bytes, sizeof(tls->key.bytes));
    return sizeof(tls->key.bytes);
}

static unsigned offer_key(SSL *session, const char *hint, char *identity, unsigned identity_room,
                          unsigned char *key, unsigned key_room)
{
    (void)hint;
    snprintf(identity, identity_room, IDENTITY);
    return copy_key(session, key, key_room);
}

static unsigned find_key(SSL *session, const char *identity, unsigned char *key, unsigned key_room)
{
    return identity && strcmp(identity, IDENTITY) == 0 ? copy_key(session, key, key_room) : 0;
}

static bool configure(struct tls *tls)
{
    SSL_CTX *context = tls->context;
    SSL_CTX_set_app_data(context, tls);
    if (tls->role == TLS_SERVER) {
        SSL_CTX_set_psk_server_callback(context, find_key);
    } else {
        SSL_CTX_set_psk_client_callback(context, offer_key);
        /* Nothing is trusted, so a server that shows a certificate in place of the key is refused.
         */
        SSL_CTX_set_verify(context, SSL_VERIFY_PEER, NULL);
    }
    /* A key given through these callbacks is tied to SHA-256. */
    return SSL_CTX_set_min_proto_version(context, TLS1_3_VERSION) &&
           SSL_CTX_set_num_tickets(context, 0) &&
           SSL_CTX_set_ciphersuites(context, "TLS_AES_128_GCM_SHA256:TLS_CHACHA20_POLY1305_SHA256");
}

struct tls *tls_new_with(enum tls_role role, const struct key *key, struct error *error)
{
    struct tls *tls = xcalloc(1, sizeof(*tls));
    *tls = (struct tls){SSL_CTX_new(role == TLS_SERVER ? TLS_server_method() : TLS_client_method()),
                        role, *key};
    if (tls->context && configure(tls))
        return tls;
    error_set(error, CAUSE_UNKNOWN, "cannot set up TLS 1.3: %s", tls_explain(ERR_get_error()));
    tls_free(tls);
    return NULL;
}

struct tls *tls_new(enum tls_role role, const char *key_path, struct error *error)
{
    struct key key;
    struct tls *tls = key_load(&key, key_path, error) ? tls_new_with(role, &key, error) : NULL;
    OPENSSL_cleanse(&key, sizeof(key));
    return tls;
}

SSL *tls_session(struct tls *tls)
{
    SSL *session = or_abort(SSL_new(tls->context));
    if (tls->role == TLS_SERVER)
        SSL_set_accept_state(session);
    else
        SSL_set_connect_state(session);
    return session;
}

bool tls_is_handshake_failure(unsigned long code)
{
#ifdef SSL_R_UNEXPECTED_EOF_WHILE_READING /* since OpenSSL 3.0 */
    if (ERR_GET_REASON(code) == SSL_R_UNEXPECTED_EOF_WHILE_READING)
        return false;
#endif
    return ERR_GET_LIB(code) == ERR_LIB_SSL;
}

const char *tls_explain(unsigned long code)
{
    switch (ERR_GET_REASON(code)) {
    case SSL_R_BINDER_DOES_NOT_VERIFY:
    /* The alert for it differs between releases of OpenSSL. */
    case SSL_R_SSLV3_ALERT_ILLEGAL_PARAMETER:
    case SSL_R_TLSV1_ALERT_DECRYPT_ERROR:
        return "wrong key: the two ends have different keys";
    case SSL_R_WRONG_VERSION_NUMBER:
    case SSL_R_CERTIFICATE_VERIFY_FAILED:
        return "the other end is not fabcheck";
    default:
        return ERR_reason_error_string(code) ? ERR_reason_error_string(code) : "TLS failed";
    }
}

void tls_free(struct tls *tls)
{
    if (!tls)
        return;
    SSL_CTX_free(tls->context);
    OPENSSL_cleanse(&tls->key, sizeof(tls->key));
    free(tls);
}
