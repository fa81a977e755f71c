/* Asking the driver what it made of a connection's settings. */
#include <inttypes.h>

#include "rdma/link_private.h"

struct setting {
    const char *name;
    int64_t asked;   /* UNSET if it was left to the driver */
    int64_t told;    /* UNSET if the driver does not tell */
    int64_t ignored; /* bits that may differ */
};

/* The first connection's value is kept, unless a later one is not what was asked for. */
static void record(struct outcome *outcome, struct setting setting, bool first)
{
    bool differs = setting.told != UNSET && setting.asked != UNSET &&
                   ((setting.told ^ setting.asked) & ~setting.ignored);
    if (!first && (!differs || json_int(outcome->applied, setting.name, UNSET) == setting.told))
        return;

    json_put(outcome->applied, setting.name,
             setting.told == UNSET ? cJSON_CreateNull() : cJSON_CreateNumber((double)setting.told));
    if (differs)
        json_push_text(outcome->warnings,
                       "%s was set to %" PRId64 ", but the driver applied %" PRId64, setting.name,
                       setting.asked, setting.told);
}

static int64_t told_if(bool known, int64_t value)
{
    return known ? value : UNSET;
}

static void read_connection(const struct link *link, uint32_t index)
{
    enum {
        ECN_BITS = 3
    };
    const struct side *side = link->side;
    struct ibv_qp_attr qp = {0};
    struct ibv_qp_init_attr created;
    int mask = IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY;
    if (ibv_query_qp(link->connections[index].qp, &qp, mask, &created) != 0)
        qp = (struct ibv_qp_attr){0};

    /* A driver leaves zero in what it does not report. A zero is believed only beside a neighbour
     * that shows the driver to fill in that part. */
    int64_t ack_timeout = side_param(side, PARAM_ACK_TIMEOUT);
    bool global = qp.ah_attr.is_global, addressed = global || qp.ah_attr.dlid;
    bool path = addressed && (qp.timeout || ack_timeout == 0),
         retries = path || qp.retry_cnt || qp.rnr_retry;
    /* Ethernet drivers turn the SL into a priority, or drop it. */
    bool sl_kept = qp.ah_attr.sl || side_param(side, PARAM_SL) <= 0 ||
                   link->port.link_layer != IBV_LINK_LAYER_ETHERNET;
    int mtu = device_mtu_bytes(qp.path_mtu);
    const struct setting settings[] = {
        {"tos", params_traffic_class(&side->job->params),
         told_if(path && global, qp.ah_attr.grh.traffic_class), ECN_BITS},
        {"ack_timeout", ack_timeout, told_if(path || qp.timeout, qp.timeout), 0},
        {"mtu", told_if(link->spec.setup == SETUP_VERBS, side->job->route.mtu), told_if(mtu, mtu),
         0},
        {"sl", side_param(side, PARAM_SL), told_if(path && sl_kept, qp.ah_attr.sl), 0},
        {"retry_count", side_param(side, PARAM_RETRY_COUNT), told_if(retries, qp.retry_cnt), 0},
        {"rnr_retry", side_param(side, PARAM_RNR_RETRY), told_if(retries, qp.rnr_retry), 0},
        {"gid_index", UNSET, told_if(global, qp.ah_attr.grh.sgid_index), 0},
    };
    for (size_t i = 0; i < LENGTH(settings); i++)
        record(side->outcome, settings[i], index == 0);
}

bool link_read_back(const struct link *link, struct error *error)
{
    for (uint32_t i = 0; i < link->spec.connections; i++) {
        read_connection(link, i);
        if (!watch_beat(&link->side->watch, error))
            return false;
    }
    int64_t rx_depth = side_param(link->side, PARAM_RX_DEPTH);
    if (rx_depth != UNSET)
        record(link->side->outcome,
               (struct setting){"rx_depth", rx_depth, link->spec.receive_depth, 0}, true);
    return true;
}
