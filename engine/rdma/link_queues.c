/* Creating a link's queues within what the device grants. */
#include <errno.h>
#include <fcntl.h>
#include <sys/param.h>

#include "rdma/link_private.h"

void link_unblock(int fd)
{
    fcntl(fd, F_SETFL, fcntl(fd, F_GETFL) | O_NONBLOCK);
}

bool link_check_port(struct link *link, struct error *error)
{
    int status = ibv_query_port(link->context, (uint8_t)link->side->job->route.port, &link->port);
    if (status)
        return FAIL_ERRNO(error, status, "query the port");
    if (link->port.state < IBV_PORT_ACTIVE)
        return FAIL_AS(error, CAUSE_PORT_DOWN, "the port is now %s (physical state %s)",
                       device_state_name(&link->port), device_physical_state_name(&link->port));
    return true;
}

/* The completion queue has room for every request of every connection, as a flush needs. */
static bool fit_depths(struct link *link, struct error *error)
{
    struct link_spec *spec = &link->spec;
    struct ibv_device_attr device;
    int status = ibv_query_device(link->context, &device);
    if (status)
        return FAIL_ERRNO(error, status, "query the device");

    uint32_t share = (uint32_t)device.max_cqe / spec->connections;
    if (share < 2 || spec->connections > (uint32_t)device.max_qp)
        return FAIL_AS(error, CAUSE_UNSUPPORTED, "the device has room for %d connections at most",
                       MIN(device.max_qp, device.max_cqe / 2));
    spec->send_depth = MIN(spec->send_depth, MIN((uint32_t)device.max_qp_wr, share / 2));
    spec->receive_depth =
        MIN(spec->receive_depth, MIN((uint32_t)device.max_qp_wr, share - spec->send_depth));
    return true;
}

bool link_create_queues(struct link *link, struct error *error)
{
    if (!link_check_port(link, error) || !fit_depths(link, error))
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
    uint32_t entries = link->spec.connections * (link->spec.send_depth + link->spec.receive_depth);
    link->cq = ibv_create_cq(link->context, (int)entries, NULL, link->channel, 0);
    if (!link->cq)
        memory_error(error, errno, "create a completion queue", 0);
    return link->cq != NULL;
}

bool link_create_qp(struct link *link, struct connection *connection, struct error *error)
{
    struct link_spec *spec = &link->spec;
    for (;;) {
        struct ibv_qp_init_attr wanted = {
            .send_cq = link->cq,
            .recv_cq = link->cq,
            .qp_type = IBV_QPT_RC,
            .cap = {.max_send_wr = spec->send_depth,
                    .max_recv_wr = spec->receive_depth,
                    .max_send_sge = 1,
                    .max_recv_sge = 1,
                    .max_inline_data = spec->inline_size},
        };
        errno = 0;
        if (!connection->id)
            connection->qp = ibv_create_qp(link->pd, &wanted);
        else if (rdma_create_qp(connection->id, link->pd, &wanted) == 0)
            connection->qp = connection->id->qp;

        if (connection->qp) {
            /* Some drivers grant less than was asked, and say so only here. */
            spec->send_depth = MIN(spec->send_depth, wanted.cap.max_send_wr);
            spec->receive_depth = MIN(spec->receive_depth, wanted.cap.max_recv_wr);
            spec->inline_size = MIN(spec->inline_size, wanted.cap.max_inline_data);
            return watch_beat(&link->side->watch, error);
        }
        if (spec->inline_size == 0 && device_lacks_feature(errno))
            return FAIL_AS(error, CAUSE_UNSUPPORTED, "the device has no queue pairs of this kind");
        if (spec->inline_size == 0) {
            memory_error(error, errno, "create a queue pair", 0);
            return false;
        }
        /* No attribute tells the inline limit: it is found by asking for less. */
        spec->inline_size = spec->inline_size > 32 ? spec->inline_size / 2 : 0;
    }
}
