/* The calls into libibumad, libibmad and libibnetdisc, which a host need not have. None of them can
 * set or clear anything. */
#pragma once

#include <infiniband/ibnetdisc.h>
#include <infiniband/mad.h>
#include <infiniband/umad.h>

#include "base/error.h"

enum {
    MAD_TIMEOUT_MS = 500,
    MAD_TRIES = 3
};

#define MAD_CALLS(CALL) \
    CALL(umad_init) \
    CALL(umad_get_cas_names) \
    CALL(umad_get_ca) \
    CALL(umad_release_ca) \
    CALL(mad_rpc_open_port) \
    CALL(mad_rpc_close_port) \
    CALL(mad_rpc_set_timeout) \
    CALL(mad_rpc_set_retries) \
    CALL(mad_get_field) \
    CALL(mad_get_field64) \
    CALL(smp_query_via) \
    CALL(pma_query_via) \
    CALL(ibnd_discover_fabric) \
    CALL(ibnd_iter_ports) \
    CALL(ibnd_destroy_fabric)

struct mad_library {
#define MEMBER(name) __typeof__(name) *name; /* NOLINT(bugprone-macro-parentheses) */
    MAD_CALLS(MEMBER)
#undef MEMBER
};

/* They stay loaded. */
bool mad_library_load(struct mad_library *library, struct error *error);

static inline int mad_field(const struct mad_library *library, const uint8_t *data,
                            enum MAD_FIELDS field)
{
    return (int)library->mad_get_field((void *)data, 0, field);
}

static inline uint64_t mad_field64(const struct mad_library *library, const uint8_t *data,
                                   enum MAD_FIELDS field)
{
    return library->mad_get_field64((void *)data, 0, field);
}
