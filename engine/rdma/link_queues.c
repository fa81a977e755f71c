/* A link's port, and the queues that its connections share, within what the device grants. */
#include <errno.h>
#include <fcntl.h>
#include <sys/param.h>

#include "rdma/link_private.h"

enum {
    SOFT_ROCE_VENDOR = 0xffffff
};

void link_unblock(int fd)
{
    fcntl(fd, F_SETFL, fcntl(fd, F_GETFL) | O_NONBLOCK);
}

bool link_check_port(struct link *link, struct error *error)
{
    return device_check_port(link->context, link->side->job->route.port, &link->port, error);
}

static bool gid_is_at(const struct link *link, int index)
{
    const struct route *route = &link->side->job->route;
    struct ibv_gid_entry entry;
    if (ibv_query_gid_ex(link->context, route->port, index, &entry, 0) != 0)
        return false;
    struct gid gid = device_gid(&entry);
    return gid.type == route->gid.type && address_equal(&gid.address, &route->gid.address);
}

/* The table is rebuilt when an interface goes down and up, so the GID may have moved. */
bool link_locate_gid(const struct link *link, int *index, struct error *error)
{
    const struct route *route = &link->side->job->route;
    *index = route->gid.index;
    if (gid_is_at(link, *index))
        return true;
    if (side_param(link->side, PARAM_GID_INDEX) == UNSET)
        for (*index = 0; *index < MIN(link->port.gid_tbl_len, UINT8_MAX + 1); (*index)++)
            if (gid_is_at(link, *index))
                return true;
    return FAIL_AS(error, CAUSE_BAD_GID, "the GID %s has left index %d since the run began",
                   address_show(&route->gid.address).text, route->gid.index);
}

static uint32_t receive_queues(const struct link *link)
{
    return link->spec.shared_queue ? 1 : link->layout.connections;
}

static bool fit_reads(struct link *link, const struct ibv_device_attr *device, struct error *error)
{
    if (link->spec.shape.operation == OPERATION_ATOMIC && device->atomic_cap == IBV_ATOMIC_NONE)
        return FAIL_AS(error, CAUSE_UNSUPPORTED, "the device has no atomics");
    if (!link->spec.read_depth)
        return true;
    int64_t depth = MIN((int64_t)link->spec.read_depth,
                        MIN(device->max_qp_init_rd_atom, device->max_qp_rd_atom));
    if (depth < 1)
        return FAIL_AS(error, CAUSE_UNSUPPORTED, "the device has no reads");
    bool agreed = side_agree_on_least(link->side, "reads", &depth, error);
    link->spec.read_depth = (uint32_t)depth;
    return agreed;
}

/* The completion queue has room for every request of every connection, as a flush needs. */
static bool fit_depths(struct link *link, struct error *error)
{
    struct link_spec *spec = &link->spec;
    struct ibv_device_attr device;
    int status = ibv_query_device(link->context, &device);
    if (status)
        return FAIL_ERRNO(error, status, "query the device");
    link->software = device.vendor_id == SOFT_ROCE_VENDOR;
    if (spec->shared_queue && (device.max_srq == 0 || device.max_srq_wr == 0))
        return FAIL_AS(error, CAUSE_UNSUPPORTED, "the device has no shared receive queues");

    uint32_t connections = link->layout.connections, entries = (uint32_t)device.max_cqe;
    if (entries / connections < 2 || connections > (uint32_t)device.max_qp)
        return FAIL_AS(error, CAUSE_UNSUPPORTED, "the device has room for %d connections at most",
                       MIN(device.max_qp, device.max_cqe / 2));
    spec->send_depth =
        MIN(spec->send_depth, MIN((uint32_t)device.max_qp_wr, entries / connections / 2));
    entries -= connections * spec->send_depth;
    uint32_t deepest = (uint32_t)(spec->shared_queue ? device.max_srq_wr : device.max_qp_wr);
    spec->receive_depth = MIN(spec->receive_depth, MIN(deepest, entries / receive_queues(link)));
    return fit_reads(link, &device, error);
}

/* A side that only sends opens one too: that is how a device is asked whether it has XRC. */
static bool open_domain(struct link *link, struct error *error)
{
    struct ibv_xrcd_init_attr private = {.comp_mask =
                                             IBV_XRCD_INIT_ATTR_FD | IBV_XRCD_INIT_ATTR_OFLAGS,
                                         .fd = -1,
                                         .oflags = O_CREAT};
    link->domain = ibv_open_xrcd(link->context, &private);
    if (!link->domain && device_lacks_feature(errno))
        return FAIL_AS(error, CAUSE_UNSUPPORTED, "the device has no XRC");
    return link->domain || FAIL_ERRNO(error, errno, "open an XRC domain");
}

static bool create_shared_queue(struct link *link, struct error *error)
{
    struct ibv_srq_init_attr_ex wanted = {
        .attr = {.max_wr = link->spec.receive_depth, .max_sge = 1},
        .comp_mask = IBV_SRQ_INIT_ATTR_PD,
        .pd = link->pd,
    };
    if (link->domain) {
        wanted.comp_mask |= IBV_SRQ_INIT_ATTR_TYPE | IBV_SRQ_INIT_ATTR_XRCD | IBV_SRQ_INIT_ATTR_CQ;
        wanted.srq_type = IBV_SRQT_XRC;
        wanted.xrcd = link->domain;
        wanted.cq = link->cq;
    }
    link->shared = ibv_create_srq_ex(link->context, &wanted);
    if (!link->shared && device_lacks_feature(errno))
        return FAIL_AS(error, CAUSE_UNSUPPORTED, "the device has no shared receive queues");
    if (!link->shared) {
        memory_error(error, errno, "create a shared receive queue", 0);
        return false;
    }
    link->spec.receive_depth = MIN(link->spec.receive_depth, wanted.attr.max_wr);
    int status = link->domain ? ibv_get_srq_num(link->shared, &link->queue_number) : 0;
    return status == 0 || FAIL_ERRNO(error, status, "read the shared receive queue's number");
}

bool link_create_queues(struct link *link, struct error *error)
{
    if (!link_check_port(link, error) ||
        (link_is(link, TRANSPORT_XRC) && !open_domain(link, error)) || !fit_depths(link, error))
        return false;
    link_unblock(link->context->async_fd);
    link->pd = ibv_alloc_pd(link->context);
    if (!link->pd)
        return FAIL_ERRNO(error, errno, "allocate a protection domain");
    if (link->spec.events) {
        link->channel = ibv_create_comp_channel(link->context);
        if (!link->channel)
            return FAIL_ERRNO(error, errno, "create a completion channel");
        link_unblock(link->channel->fd);
    }
    uint32_t entries = link->layout.connections * link->spec.send_depth +
                       receive_queues(link) * link->spec.receive_depth;
    link->cq = ibv_create_cq(link->context, (int)entries, NULL, link->channel, 0);
    if (!link->cq) {
        memory_error(error, errno, "create a completion queue", 0);
        return false;
    }
    return !(link->spec.shared_queue && link_receives(link)) || create_shared_queue(link, error);
}
