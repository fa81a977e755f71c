/* Connecting without rdma_cm: the sides trade addresses, and move their queue pairs to RTS. */
#include <errno.h>
#include <string.h>
#include <sys/param.h>

#include "rdma/link_private.h"

enum {
    MIN_RNR_TIMER = 12 /* 0.64 ms */,
    PSN_MASK = 0xffffff,
    NEIGHBOUR_TRIES = 3
};

static bool gid_is_at(struct link *link, int index)
{
    const struct route *route = &link->side->job->route;
    struct ibv_gid_entry entry;
    if (ibv_query_gid_ex(link->context, route->port, index, &entry, 0) != 0)
        return false;
    struct gid gid = device_gid(&entry);
    return gid.type == route->gid.type && address_equal(&gid.address, &route->gid.address);
}

/* The table is rebuilt when an interface goes down and up, so the GID may have moved. */
static bool locate_gid(struct link *link, int *index, struct error *error)
{
    const struct route *route = &link->side->job->route;
    *index = route->gid.index;
    if (!route->global || gid_is_at(link, *index))
        return true;
    if (side_param(link->side, PARAM_GID_INDEX) == UNSET)
        for (*index = 0; *index < MIN(link->port.gid_tbl_len, UINT8_MAX + 1); (*index)++)
            if (gid_is_at(link, *index))
                return true;
    return FAIL_AS(error, CAUSE_BAD_GID, "the GID %s has left index %d since the run began",
                   address_show(&route->gid.address).text, route->gid.index);
}

/* Differs from case to case, so that a late packet of the last case fits no new queue pair. */
static uint32_t first_psn(const struct link *link)
{
    return (link->side->job->seed >> 4 * link->side->job->side) & PSN_MASK;
}

static cJSON *describe_end(const struct link *link)
{
    cJSON *end = cJSON_CreateObject();
    json_put_int(end, "lid", link->port.lid);
    json_put_text(end, "gid", address_show(&link->side->job->route.gid.address).text);
    json_put_int(end, "psn", first_psn(link));
    cJSON *numbers = json_put(end, "qpns", cJSON_CreateArray());
    for (uint32_t i = 0; i < link->spec.connections; i++)
        json_push(numbers, cJSON_CreateNumber(link->connections[i].qp->qp_num));
    return end;
}

static struct ibv_ah_attr path_to(const struct link *link, const cJSON *peer, int gid_index)
{
    const struct job *job = link->side->job;
    int64_t traffic_class = params_traffic_class(&job->params);
    struct ibv_ah_attr path = {
        .sl = (uint8_t)MAX(job->params.value[PARAM_SL], 0),
        .port_num = (uint8_t)job->route.port,
        .is_global = job->route.global,
    };
    if (link->port.link_layer != IBV_LINK_LAYER_ETHERNET)
        path.dlid = (uint16_t)json_int(peer, "lid", 0);
    /* An InfiniBand port may insist on the header even within its subnet. */
    if (path.is_global || (link->port.flags & IBV_QPF_GRH_REQUIRED)) {
        struct address gid = address_parse(json_text(peer, "gid"));
        memcpy(path.grh.dgid.raw, gid.bytes, sizeof(gid.bytes));
        path.is_global = 1;
        path.grh.sgid_index = (uint8_t)gid_index;
        path.grh.hop_limit = HOP_LIMIT;
        path.grh.traffic_class = (uint8_t)MAX(traffic_class, 0);
    }
    return path;
}

static bool start_qp(const struct link *link, struct ibv_qp *qp, const struct ibv_ah_attr *path,
                     const cJSON *peer, uint32_t peer_qpn, struct error *error)
{
    static const struct {
        enum ibv_qp_state state;
        int mask;
        const char *action;
    } steps[] = {
        {IBV_QPS_INIT, IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS,
         "move the queue pair to INIT"},
        {IBV_QPS_RTR,
         IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN | IBV_QP_MAX_DEST_RD_ATOMIC |
             IBV_QP_MIN_RNR_TIMER,
         "move the queue pair to RTR"},
        {IBV_QPS_RTS,
         IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY | IBV_QP_SQ_PSN |
             IBV_QP_MAX_QP_RD_ATOMIC,
         "move the queue pair to RTS"},
    };
    const struct side *side = link->side;
    struct ibv_qp_attr attr = {
        .pkey_index = (uint16_t)side->job->route.pkey.index,
        .port_num = path->port_num,
        .ah_attr = *path,
        .path_mtu = device_mtu_code(side->job->route.mtu),
        .dest_qp_num = peer_qpn,
        .rq_psn = json_int(peer, "psn", 0) & PSN_MASK,
        .sq_psn = first_psn(link),
        .max_dest_rd_atomic = 1,
        .max_rd_atomic = 1,
        .min_rnr_timer = MIN_RNR_TIMER,
        .timeout = (uint8_t)side_param(side, PARAM_ACK_TIMEOUT),
        .retry_cnt = (uint8_t)side_param(side, PARAM_RETRY_COUNT),
        .rnr_retry = (uint8_t)side_param(side, PARAM_RNR_RETRY),
    };
    for (size_t i = 0; i < LENGTH(steps); i++) {
        attr.qp_state = steps[i].state;
        /* On RoCE, RTR is where the kernel looks for a route and a neighbour, for a second a try.
         */
        int status = ETIMEDOUT;
        for (int tries = 0; status == ETIMEDOUT && tries < NEIGHBOUR_TRIES; tries++)
            status = ibv_modify_qp(qp, &attr, IBV_QP_STATE | steps[i].mask);
        if (steps[i].state == IBV_QPS_RTR &&
            (status == ETIMEDOUT || status == EHOSTUNREACH || status == ENETUNREACH))
            return FAIL_AS(error, CAUSE_UNREACHABLE, "found no route or neighbour for %s: %s",
                           json_text(peer, "gid"), strerror(status));
        if (status)
            return FAIL_ERRNO(error, status, steps[i].action);
    }
    return watch_beat(&side->watch, error);
}

static bool start_all(struct link *link, const cJSON *peer, int gid_index, struct error *error)
{
    const cJSON *numbers = json_array(peer, "qpns"), *number;
    if (cJSON_GetArraySize(numbers) != (int)link->spec.connections)
        return FAIL(error, "the other side has a different number of connections");
    struct ibv_ah_attr path = path_to(link, peer, gid_index);
    struct connection *connection = link->connections;
    cJSON_ArrayForEach (number, numbers)
        if (!start_qp(link, (connection++)->qp, &path, peer, (uint32_t)json_as_int(number, 0),
                      error))
            return false;
    return true;
}

bool connect_verbs(struct link *link, struct error *error)
{
    link->context = device_open_by_name(link->side->job->route.device, error);
    int gid_index;
    if (!link->context || !link_create_queues(link, error) || !locate_gid(link, &gid_index, error))
        return false;
    for (uint32_t i = 0; i < link->spec.connections; i++)
        if (!link_create_qp(link, &link->connections[i], error))
            return false;

    cJSON *peer = side_trade(link->side, "addresses", describe_end(link), error);
    bool ok = peer && start_all(link, peer, gid_index, error);
    cJSON_Delete(peer);
    return ok;
}
