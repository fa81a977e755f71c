#include "model/applied.h"

static const char *const names[APPLIED_SETTINGS] = {
    [APPLIED_CPU] = "cpu",
    [APPLIED_TOS] = "tos",
    [APPLIED_ACK_TIMEOUT] = "ack_timeout",
    [APPLIED_MTU] = "mtu",
    [APPLIED_SL] = "sl",
    [APPLIED_RETRY_COUNT] = "retry_count",
    [APPLIED_RNR_RETRY] = "rnr_retry",
    [APPLIED_GID_INDEX] = "gid_index",
    [APPLIED_PKEY_INDEX] = "pkey_index",
    [APPLIED_READ_DEPTH] = "read_depth",
    [APPLIED_BUFFER_SIZE] = "buffer_size",
    [APPLIED_INLINE] = "inline",
    [APPLIED_TX_DEPTH] = "tx_depth",
    [APPLIED_RX_DEPTH] = "rx_depth",
    [APPLIED_KEEPALIVE] = "keepalive",
};

const char *applied_name(size_t id)
{
    return names[id];
}
