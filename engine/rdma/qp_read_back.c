#include "rdma/qp_read_back.h"

#include "rdma/applied.h"
#include "rdma/device.h"

static int64_t value_if(bool known, int64_t value)
{
    return known ? value : UNSET;
}

/* A datagram's path is in its address handle, which cannot be queried. */
static void read_datagram(const struct qp_set *qps, uint32_t index)
{
    const struct side *side = qps->side;
    applied_record(side->outcome, applied_class(side, qps->connections[index].traffic_class),
                   index == 0);
    applied_record(
        side->outcome,
        (struct read_back){APPLIED_MTU, UNSET, device_mtu_bytes(qps->port.active_mtu), 0},
        index == 0);
    applied_record(side->outcome, (struct read_back){APPLIED_SL, UNSET, UNSET, 0}, index == 0);
}

static void read_connection(const struct qp_set *qps, uint32_t index)
{
    const struct side *side = qps->side;
    const struct connection *connection = &qps->connections[index];
    bool reliable = connection->qp && !qp_set_uses(qps, TRANSPORT_UC);
    struct ibv_qp_attr qp = {0};
    struct ibv_qp_init_attr created;
    int mask = IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_PKEY_INDEX;
    if (reliable)
        mask |= IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY;
    if (ibv_query_qp(connection->qp ? connection->qp : connection->xrc_recv_qp, &qp, mask,
                     &created) != 0)
        qp = (struct ibv_qp_attr){0};

    /* A driver leaves zero in what it does not report. So a zero is believed only if a related
     * attribute shows that the driver fills in that group. */
    int64_t ack_timeout = side_param(side, PARAM_ACK_TIMEOUT);
    bool global = qp.ah_attr.is_global, addressed = global || qp.ah_attr.dlid;
    bool path = addressed && (reliable ? qp.timeout || ack_timeout == 0
                                       : qp.ah_attr.grh.traffic_class || qp.ah_attr.sl);
    bool retries = reliable && (path || qp.retry_cnt || qp.rnr_retry);
    /* Ethernet drivers turn the SL into a priority, or drop it. */
    bool sl_kept = qp.ah_attr.sl || side_param(side, PARAM_SL) <= 0 ||
                   qps->port.link_layer != IBV_LINK_LAYER_ETHERNET;
    int mtu = device_mtu_bytes(qp.path_mtu);
    /* Through rdma_cm, the client sets both sides' retries, and each side sets the other's RNR
     * retries. So a peer with its own options decides some of ours. */
    bool theirs = side_peer(side)->has_own_options && qps->spec.shape.setup == SETUP_CM;
    const struct read_back settings[] = {
        applied_class(side, value_if(path && global, qp.ah_attr.grh.traffic_class)),
        {APPLIED_ACK_TIMEOUT, ack_timeout, value_if(reliable && (path || qp.timeout), qp.timeout),
         0},
        {APPLIED_MTU, value_if(qps->spec.shape.setup == SETUP_VERBS, side->job->route.mtu),
         value_if(mtu, mtu), 0},
        {APPLIED_SL, side_param(side, PARAM_SL), value_if(path && sl_kept, qp.ah_attr.sl), 0},
        {APPLIED_RETRY_COUNT,
         value_if(!theirs || !side_is_server(side), side_param(side, PARAM_RETRY_COUNT)),
         value_if(retries, qp.retry_cnt), 0},
        {APPLIED_RNR_RETRY, value_if(!theirs, side_param(side, PARAM_RNR_RETRY)),
         value_if(retries, qp.rnr_retry), 0},
        {APPLIED_GID_INDEX, UNSET, value_if(global, qp.ah_attr.grh.sgid_index), 0},
        {APPLIED_PKEY_INDEX, UNSET, value_if(path || qp.pkey_index, qp.pkey_index), 0},
    };
    for (size_t i = 0; i < LENGTH(settings); i++)
        applied_record(side->outcome, settings[i], index == 0);
}

bool qp_set_read_back(const struct qp_set *qps, struct error *error)
{
    for (uint32_t i = 0; i < qps->layout.connections; i++) {
        (qp_set_uses(qps, TRANSPORT_UD) ? read_datagram : read_connection)(qps, i);
        if (!watchdog_note_progress(&qps->side->watchdog, error))
            return false;
    }
    if (qps->spec.read_depth)
        applied_record(qps->side->outcome,
                       (struct read_back){APPLIED_READ_DEPTH,
                                          side_param(qps->side, PARAM_READ_DEPTH),
                                          qps->spec.read_depth, 0},
                       true);
    if (side_param(qps->side, PARAM_INLINE) != UNSET)
        applied_record(qps->side->outcome,
                       (struct read_back){APPLIED_INLINE, UNSET, qps->spec.inline_size, 0}, true);
    int64_t rx_depth = side_param(qps->side, PARAM_RX_DEPTH);
    /* A pipeline, which has a tx_depth, records the receive depth that it really keeps posted. */
    if (rx_depth != UNSET && side_param(qps->side, PARAM_TX_DEPTH) == UNSET)
        applied_record(qps->side->outcome,
                       (struct read_back){APPLIED_RX_DEPTH, rx_depth, qps->spec.receive_depth, 0},
                       true);
    return true;
}
