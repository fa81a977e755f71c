#include "model/counter.h"

#include <string.h>

#include "base/alloc.h"

/* Adapters have dozens more, and a read can cost a firmware command. */
static const struct {
    const char *name;
    enum counter_kind kind;
} counters[] = {
    /* every InfiniBand-style port */
    {"port_xmit_packets", COUNTER_OTHER},
    {"port_rcv_packets", COUNTER_OTHER},
    {"port_xmit_discards", COUNTER_OTHER},
    {"port_rcv_errors", COUNTER_LINK_ERRORS},
    {"symbol_error", COUNTER_LINK_ERRORS},
    {"link_error_recovery", COUNTER_LINK_ERRORS},
    {"link_downed", COUNTER_LINK_DOWNS},
    /* its network interface, and a socket */
    {"carrier_down_count", COUNTER_LINK_DOWNS},
    {"rx_crc_errors", COUNTER_LINK_ERRORS},
    {"socket_retransmits", COUNTER_SOCKET_RETRANSMITS},
    /* rxe */
    {"sent_pkts", COUNTER_OTHER},
    {"rcvd_pkts", COUNTER_OTHER},
    {"rdma_sends", COUNTER_OTHER},
    {"rdma_recvs", COUNTER_OTHER},
    {"completer_retry_err", COUNTER_RETRANSMITS},
    {"retry_exceeded_err", COUNTER_OTHER},
    {"retry_rnr_exceeded_err", COUNTER_OTHER},
    {"out_of_seq_request", COUNTER_GAPS},
    {"rcvd_seq_err", COUNTER_OTHER},
    {"duplicate_request", COUNTER_OTHER},
    {"rcvd_rnr_err", COUNTER_OTHER},
    {"send_rnr_err", COUNTER_OTHER},
    {"send_err", COUNTER_OTHER},
    /* mlx5 */
    {"local_ack_timeout_err", COUNTER_RETRANSMITS},
    {"packet_seq_err", COUNTER_RETRANSMITS},
    {"implied_nak_seq_err", COUNTER_RETRANSMITS},
    {"roce_adp_retrans", COUNTER_RETRANSMITS},
    {"out_of_sequence", COUNTER_GAPS},
    {"rnr_nak_retry_err", COUNTER_OTHER},
    {"out_of_buffer", COUNTER_OTHER},
    /* bnxt_re */
    {"to_retransmits", COUNTER_RETRANSMITS},
    {"seq_err_naks_rcvd", COUNTER_RETRANSMITS},
    {"oos_drop_count", COUNTER_GAPS},
    {"rnr_naks_rcvd", COUNTER_OTHER},
    {"rx_out_of_buffer", COUNTER_OTHER},
    /* irdma, efa */
    {"tcpRetransSegs", COUNTER_RETRANSMITS},
    {"RetransSegs", COUNTER_RETRANSMITS},
    {"rx_drops", COUNTER_OTHER},
};

enum counter_kind counter_kind(const char *name)
{
    for (size_t i = 0; i < LENGTH(counters); i++)
        if (strcmp(name, counters[i].name) == 0)
            return counters[i].kind;
    return COUNTER_UNREAD;
}

int64_t counter_ceiling(const char *name)
{
    if (strcmp(name, "symbol_error") == 0 || strcmp(name, "port_rcv_errors") == 0)
        return UINT16_MAX;
    return strcmp(name, "link_error_recovery") == 0 || strcmp(name, "link_downed") == 0 ? UINT8_MAX
                                                                                        : INT64_MAX;
}
