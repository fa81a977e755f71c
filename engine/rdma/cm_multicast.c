#include "rdma/cm_multicast.h"

#include <errno.h>
#include <infiniband/ib.h>
#include <string.h>

#include "rdma/cm_events.h"
#include "rdma/cm_ids.h"
#include "rdma/cm_step.h"
#include "rdma/device.h"
#include "rdma/qp_arrival.h"
#include "rdma/qp_create.h"
#include "rdma/qp_set_state.h"

/* The kernel's own code for "not supported", which has no name in user space. */
enum {
    KERNEL_ENOTSUPP = 524
};

/* The default group is administratively scoped, and ends with the low bits of the sender's address,
 * so that pairs which run together do not hear each other. */
static struct address own_group(const struct address *sender)
{
    bool ipv4 = address_family(sender) == FAMILY_IPV4;
    struct address group = address_parse(ipv4 ? "239.128.0.0" : "ff15::fa00:0");
    for (size_t i = sizeof(group.bytes) - 3; i < sizeof(group.bytes); i++)
        group.bytes[i] |= sender->bytes[i];
    return group;
}

/* On Ethernet a multicast GID is an IPv6 address, so there is nothing to leave unmapped. */
static void set_destination(struct qp_set *qps, const struct address *group)
{
    address_to_socket(group, 0, &qps->destination);
    if (side_param(qps->side, PARAM_UNMAPPED) <= 0 ||
        qps->port.link_layer == IBV_LINK_LAYER_ETHERNET)
        return;
    struct sockaddr_ib native = {.sib_family = AF_IB};
    memcpy(&native.sib_addr, group->bytes, sizeof(group->bytes));
    memcpy(&qps->destination, &native, sizeof(native));
}

static bool exchange_group(struct qp_set *qps, struct error *error)
{
    const struct worker_job *job = qps->side->job;
    struct step_value mine = {VALUE_MULTICAST_GROUP, .group = {.count = 0}};
    if (side_is_server(qps->side))
        mine.group = (struct multicast_group){
            job->params.value[PARAM_GROUP] == UNSET ? own_group(&job->route.address)
                                                    : job->params.group,
            qps->layout.connections, qp_set_list_addresses(qps, 0)};
    const struct step_value *all = side_gather(qps->side, "group", &mine, error);
    if (all) {
        const struct multicast_group *group = &all[SIDE_SERVER].group;
        set_destination(qps, &group->address);
        qp_set_index_qpns(qps, group->senders, group->count);
    }
    step_value_clear(&mine);
    return all != NULL;
}

static bool join(struct qp_set *qps, struct connection *connection, struct error *error)
{
    bool send_only = qp_set_sends(qps) && side_param(qps->side, PARAM_SEND_ONLY) > 0;
    struct rdma_cm_join_mc_attr_ex wanted = {
        .comp_mask = RDMA_CM_JOIN_MC_ATTR_ADDRESS | RDMA_CM_JOIN_MC_ATTR_JOIN_FLAGS,
        .join_flags =
            send_only ? RDMA_MC_JOIN_FLAG_SENDONLY_FULLMEMBER : RDMA_MC_JOIN_FLAG_FULLMEMBER,
        .addr = (struct sockaddr *)&qps->destination,
    };
    if (rdma_join_multicast_ex(connection->id, &wanted, NULL) == 0)
        return true;
    if (errno == KERNEL_ENOTSUPP || device_lacks_feature(errno))
        return FAIL_AS(
            error, CAUSE_UNSUPPORTED,
            "rdma_cm cannot join such a group on this port; RoCEv2 takes IPv4 groups only");
    return FAIL_ERRNO(error, errno, "join the group");
}

static bool take_membership(struct qp_set *qps, const struct cm_event *event, struct error *error)
{
    struct rdma_ud_param group = event->datagram;
    int64_t traffic_class = params_traffic_class(&qps->side->job->params);
    if (traffic_class != UNSET)
        group.ah_attr.grh.traffic_class = (uint8_t)traffic_class;
    return !qp_set_sends(qps) ||
           cm_set_datagram_destination(qps, event->id->context, &group, error);
}

static bool check_device_limits(const struct qp_set *qps, struct error *error)
{
    struct ibv_device_attr device;
    int status = ibv_query_device(qps->context, &device);
    if (status)
        return FAIL_ERRNO(error, status, "query the device");
    if (device.max_mcast_grp == 0)
        return FAIL_AS(error, CAUSE_UNSUPPORTED, "the device has no multicast");
    int members = (int)qps->layout.connections;
    if (qp_set_receives(qps))
        members *= params_clients(&qps->side->job->params);
    return members <= device.max_mcast_qp_attach ||
           FAIL_AS(error, CAUSE_UNSUPPORTED, "the device takes %d queue pairs in a group at most",
                   device.max_mcast_qp_attach);
}

bool cm_multicast_join(struct qp_set *qps, struct error *error)
{
    static const struct cm_step create_qps = {METRIC_STEP_CREATE_QP, .start = qp_set_create_qp},
                                membership = {METRIC_STEP_JOIN, join, "membership",
                                              RDMA_CM_EVENT_MULTICAST_JOIN, take_membership};
    return cm_prepare(qps, error) && check_device_limits(qps, error) &&
           cm_run_step(qps, &cm_step_create_id, error) && cm_run_step(qps, &cm_step_bind, error) &&
           cm_run_step(qps, &create_qps, error) && exchange_group(qps, error) &&
           cm_run_step(qps, &membership, error);
}

static bool leave(struct qp_set *qps, struct connection *connection, struct error *error)
{
    return rdma_leave_multicast(connection->id, (struct sockaddr *)&qps->destination) == 0 ||
           FAIL_ERRNO(error, errno, "leave the group");
}

bool cm_multicast_leave(struct qp_set *qps, struct error *error)
{
    return cm_run_step(qps, &(struct cm_step){METRIC_STEP_LEAVE, .start = leave}, error);
}
