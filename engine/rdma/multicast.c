/* Joining a multicast group through rdma_cm. The server is the sender. */
#include <errno.h>
#include <infiniband/ib.h>
#include <string.h>

#include "rdma/cm.h"

/* The kernel's own code for "not supported", which has no name in user space. */
enum {
    KERNEL_ENOTSUPP = 524
};

/* Administratively scoped, and as unique as the low bits of the sender's address: so pairs that run
 * together do not hear each other. */
static struct address own_group(const struct address *sender)
{
    bool ipv4 = address_family(sender) == FAMILY_IPV4;
    struct address group = address_parse(ipv4 ? "239.128.0.0" : "ff15::fa00:0");
    for (size_t i = sizeof(group.bytes) - 3; i < sizeof(group.bytes); i++)
        group.bytes[i] |= sender->bytes[i];
    return group;
}

/* On Ethernet a multicast GID is an IPv6 address, so there is nothing to leave unmapped. */
static void set_destination(struct link *link, const struct address *group)
{
    address_to_socket(group, 0, &link->destination);
    if (side_param(link->side, PARAM_UNMAPPED) <= 0 ||
        link->port.link_layer == IBV_LINK_LAYER_ETHERNET)
        return;
    struct sockaddr_ib native = {.sib_family = AF_IB};
    memcpy(&native.sib_addr, group->bytes, sizeof(group->bytes));
    memcpy(&link->destination, &native, sizeof(native));
}

static bool meet(struct link *link, struct error *error)
{
    const struct worker_job *job = link->side->job;
    cJSON *mine = NULL;
    if (side_is_server(link->side)) {
        struct address group = job->params.value[PARAM_GROUP] == UNSET
                                   ? own_group(&job->route.address)
                                   : job->params.group;
        mine = cJSON_CreateObject();
        json_put_text(mine, "group", address_show(&group).text);
        json_put(mine, "senders", link_list_numbers(link, false));
    }
    cJSON *all = side_gather(link->side, "group", mine, error);
    if (!all)
        return false;
    const cJSON *sender = cJSON_GetArrayItem(all, SIDE_SERVER);
    struct address group = address_parse(json_text(sender, "group"));
    set_destination(link, &group);
    link_index_numbers(link, json_array(sender, "senders"));
    cJSON_Delete(all);
    return true;
}

static bool join(struct link *link, struct connection *connection, struct error *error)
{
    bool send_only = link_sends(link) && side_param(link->side, PARAM_SEND_ONLY) > 0;
    struct rdma_cm_join_mc_attr_ex wanted = {
        .comp_mask = RDMA_CM_JOIN_MC_ATTR_ADDRESS | RDMA_CM_JOIN_MC_ATTR_JOIN_FLAGS,
        .join_flags =
            send_only ? RDMA_MC_JOIN_FLAG_SENDONLY_FULLMEMBER : RDMA_MC_JOIN_FLAG_FULLMEMBER,
        .addr = (struct sockaddr *)&link->destination,
    };
    if (rdma_join_multicast_ex(connection->id, &wanted, NULL) == 0)
        return true;
    if (errno == KERNEL_ENOTSUPP || device_lacks_feature(errno))
        return FAIL_AS(
            error, CAUSE_UNSUPPORTED,
            "rdma_cm cannot join such a group on this port; RoCEv2 takes IPv4 groups only");
    return FAIL_ERRNO(error, errno, "join the group");
}

static bool take_membership(struct link *link, const struct cm_event *event, struct error *error)
{
    struct rdma_ud_param group = event->datagram;
    int64_t traffic_class = params_traffic_class(&link->side->job->params);
    if (traffic_class != UNSET)
        group.ah_attr.grh.traffic_class = (uint8_t)traffic_class;
    return !link_sends(link) || cm_aim(link, event->id->context, &group, error);
}

static bool check_room(const struct link *link, struct error *error)
{
    struct ibv_device_attr device;
    int status = ibv_query_device(link->context, &device);
    if (status)
        return FAIL_ERRNO(error, status, "query the device");
    if (device.max_mcast_grp == 0)
        return FAIL_AS(error, CAUSE_UNSUPPORTED, "the device has no multicast");
    int members = (int)link->layout.connections;
    if (link_receives(link))
        members *= params_clients(&link->side->job->params);
    return members <= device.max_mcast_qp_attach ||
           FAIL_AS(error, CAUSE_UNSUPPORTED, "the device takes %d queue pairs in a group at most",
                   device.max_mcast_qp_attach);
}

bool join_group(struct link *link, struct error *error)
{
    static const struct cm_step pairs = {METRIC_STEP_CREATE_QP, .start = link_create_qp},
                                membership = {METRIC_STEP_JOIN, join, "membership",
                                              RDMA_CM_EVENT_MULTICAST_JOIN, take_membership};
    return cm_prepare(link, error) && check_room(link, error) &&
           cm_run_step(link, &cm_step_create_id, error) &&
           cm_run_step(link, &cm_step_bind, error) && cm_run_step(link, &pairs, error) &&
           meet(link, error) && cm_run_step(link, &membership, error);
}

static bool leave(struct link *link, struct connection *connection, struct error *error)
{
    return rdma_leave_multicast(connection->id, (struct sockaddr *)&link->destination) == 0 ||
           FAIL_ERRNO(error, errno, "leave the group");
}

bool leave_group(struct link *link, struct error *error)
{
    return cm_run_step(link, &(struct cm_step){METRIC_STEP_LEAVE, .start = leave}, error);
}
