/* Asking the driver what it made of a connection's settings. */
#include <inttypes.h>

#include "rdma/link_private.h"

struct setting {
    const char *name;
    int64_t asked; /* UNSET if it was left to the driver */
    int64_t told;  /* UNSET if the driver cannot tell */
};

static void record(struct outcome *outcome, struct setting setting, bool first)
{
    /* Drivers leave zero in what they do not report. */
    if (setting.told == 0 && setting.asked > 0)
        setting.told = UNSET;
    bool differs = setting.told != UNSET && setting.asked != UNSET && setting.told != setting.asked;
    if (!first && (!differs || json_int(outcome->applied, setting.name, UNSET) != setting.asked))
        return;

    json_put(outcome->applied, setting.name,
             setting.told == UNSET ? cJSON_CreateNull() : cJSON_CreateNumber((double)setting.told));
    if (differs)
        json_push_text(outcome->warnings,
                       "%s was set to %" PRId64 ", but the driver applied %" PRId64, setting.name,
                       setting.asked, setting.told);
}

static int64_t unless_zero(int64_t value)
{
    return value ? value : UNSET;
}

static void read_connection(const struct link *link, uint32_t index)
{
    const struct side *side = link->side;
    struct ibv_qp_attr qp = {0};
    struct ibv_qp_init_attr created;
    int mask = IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY;
    bool answered = ibv_query_qp(link->connections[index].qp, &qp, mask, &created) == 0;

    bool verbs = link->spec.setup == SETUP_VERBS, global = qp.ah_attr.is_global;
    int64_t ack_timeout = side_param(side, PARAM_ACK_TIMEOUT);
    const struct setting settings[] = {
        {"tos", params_traffic_class(&side->job->params),
         global ? qp.ah_attr.grh.traffic_class : UNSET},
        {"ack_timeout", ack_timeout, ack_timeout == 0 ? qp.timeout : unless_zero(qp.timeout)},
        {"mtu", verbs ? side->job->route.mtu : UNSET, unless_zero(device_mtu_bytes(qp.path_mtu))},
        {"sl", side_param(side, PARAM_SL), qp.ah_attr.sl},
        {"retry_count", side_param(side, PARAM_RETRY_COUNT), qp.retry_cnt},
        {"rnr_retry", side_param(side, PARAM_RNR_RETRY), qp.rnr_retry},
        {"gid_index", UNSET, global ? qp.ah_attr.grh.sgid_index : UNSET},
    };
    for (size_t i = 0; i < LENGTH(settings); i++) {
        struct setting setting = settings[i];
        if (!answered)
            setting.told = UNSET;
        record(side->outcome, setting, index == 0);
    }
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
               (struct setting){"rx_depth", rx_depth, link->spec.receive_depth}, true);
    return true;
}
