/* Intercepting the address handles that librdmacm creates for a datagram rsocket.
 *
 * librdmacm creates one for the socket itself without a global route header, which RoCE refuses;
 * and for its peer it takes the first GID that matches, of whatever RoCE version. It has no option
 * for either, and does not tell when it has them. So this program defines ibv_create_ah(), which
 * the library then calls in place of libibverbs'. Until a datagram rsocket is opened, that only
 * passes the call on. */
#pragma once

#include "model/peers.h"

struct intercepted_ahs {
    int created;       /* the socket's own is the first, and its peer's the second */
    int gid_index;     /* UNSET on InfiniBand */
    int failure;       /* the errno value of the last try, or 0 */
    int traffic_class; /* of the last; UNSET if it has no route header */
};

/* From now on, completes and counts the address handles that librdmacm creates. */
void ah_intercept_start(const struct side *side, int gid_index);
struct intercepted_ahs ah_intercept_read(void);
