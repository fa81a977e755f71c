/* Asking a device what an rsocket would get. librdmacm does not ask: it fails where the inline
 * limit is low, overfills a queue that was shrunk, and does not tell which device it took. */
#include "rdma/cm.h"
#include "rdma/sock_private.h"

bool link_survey(struct link *link, uint32_t depth, size_t buffers, struct survey *survey,
                 struct error *error)
{
    const struct route *route = &link->side->job->route;
    link->spec.send_depth = link->spec.receive_depth = depth;
    if (!cm_prepare(link, error) || !link_create_qp(link, link->connections, error) ||
        !memory_open(&link->memory, link->pd, 1, buffers, 0, error))
        return false;
    if (link_is(link, TRANSPORT_UD) && route->gid.type == GID_IB &&
        (link->port.flags & IBV_QPF_GRH_REQUIRED))
        return FAIL_AS(error, CAUSE_UNSUPPORTED,
                       "the port requires a global route header, which librdmacm's datagrams lack");
    *survey = (struct survey){UNSET, be16toh(rdma_get_src_port(link->anchor))};

    /* All of it would stand in the rsocket's way. */
    memory_close(&link->memory);
    ibv_destroy_qp(link->connections->qp);
    rdma_destroy_id(link->anchor);
    link->connections->qp = NULL;
    link->anchor = NULL;
    return !link_is(link, TRANSPORT_UD) || route->gid.type == GID_IB ||
           link_locate_gid(link, &survey->gid_index, error);
}
