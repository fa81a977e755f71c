/* Creating a connection's queue pairs, within what the device grants. */
#include <errno.h>
#include <string.h>
#include <sys/param.h>

#include "rdma/link_private.h"

static const struct {
    enum ibv_qp_type type;
    const char *name;
} transports[] = {
    [TRANSPORT_RC] = {IBV_QPT_RC, "RC"},
    [TRANSPORT_XRC] = {IBV_QPT_XRC_SEND, "XRC"},
    [TRANSPORT_UC] = {IBV_QPT_UC, "UC"},
    [TRANSPORT_UD] = {IBV_QPT_UD, "UD"},
};

static struct ibv_qp *create(const struct link *link, struct rdma_cm_id *id,
                             struct ibv_qp_init_attr_ex *wanted)
{
    errno = 0;
    if (!id)
        return ibv_create_qp_ex(link->context, wanted);
    return rdma_create_qp_ex(id, wanted) == 0 ? id->qp : NULL;
}

static struct ibv_qp_init_attr_ex describe(const struct link *link)
{
    const struct link_spec *spec = &link->spec;
    bool xrc = link_is(link, TRANSPORT_XRC), own_queue = !spec->shared_queue;
    return (struct ibv_qp_init_attr_ex){
        .qp_type = transports[spec->shape.transport].type,
        .send_cq = link->cq,
        .recv_cq = xrc ? NULL : link->cq,
        .srq = xrc ? NULL : link->shared,
        .cap = {.max_send_wr = spec->send_depth,
                .max_recv_wr = own_queue ? spec->receive_depth : 0,
                .max_send_sge = 1,
                .max_recv_sge = own_queue,
                .max_inline_data = spec->inline_size},
        .comp_mask = IBV_QP_INIT_ATTR_PD,
        .pd = link->pd,
    };
}

/* UC and UD have no capability bit, and drivers refuse them with various codes: a device lacks
 * them if it grants the same request for RC. */
static bool lacks_transport(const struct link *link, int number)
{
    if (device_lacks_feature(number))
        return true;
    if (!shape_is_lossy(&link->spec.shape) || number != EINVAL)
        return false;
    struct ibv_qp_init_attr_ex wanted = describe(link);
    wanted.qp_type = IBV_QPT_RC;
    struct ibv_qp *reliable = create(link, NULL, &wanted);
    if (reliable)
        ibv_destroy_qp(reliable);
    return reliable != NULL;
}

static bool explain(const struct link *link, int number, struct error *error)
{
    if (lacks_transport(link, number))
        return FAIL_AS(error, CAUSE_UNSUPPORTED, "the device has no %s queue pairs",
                       transports[link->spec.shape.transport].name);
    memory_error(error, number, "create a queue pair", 0);
    return false;
}

static bool create_sender(struct link *link, struct connection *connection, struct error *error)
{
    struct link_spec *spec = &link->spec;
    for (;;) {
        struct ibv_qp_init_attr_ex wanted = describe(link);
        connection->qp = create(link, connection->id, &wanted);
        if (connection->qp) {
            /* Some drivers grant less than was asked, and say so only here. */
            spec->send_depth = MIN(spec->send_depth, wanted.cap.max_send_wr);
            if (!spec->shared_queue)
                spec->receive_depth = MIN(spec->receive_depth, wanted.cap.max_recv_wr);
            spec->inline_size = MIN(spec->inline_size, wanted.cap.max_inline_data);
            return true;
        }
        if (spec->inline_size == 0)
            return explain(link, errno, error);
        /* No attribute tells the inline limit: it is found by asking for less. */
        spec->inline_size =
            spec->inline_size > 512 ? spec->inline_size / 2 : (spec->inline_size - 1) / 16 * 16;
    }
}

static bool create_target(struct link *link, struct connection *connection, struct error *error)
{
    struct ibv_qp_init_attr_ex wanted = {
        .qp_type = IBV_QPT_XRC_RECV, .comp_mask = IBV_QP_INIT_ATTR_XRCD, .xrcd = link->domain};
    connection->target = create(link, connection->id, &wanted);
    return connection->target || explain(link, errno, error);
}

bool link_create_qp(struct link *link, struct connection *connection, struct error *error)
{
    /* An XRC queue pair carries one direction. */
    bool xrc = link_is(link, TRANSPORT_XRC);
    return ((xrc && !link_sends(link)) || create_sender(link, connection, error)) &&
           (!(xrc && link_receives(link)) || create_target(link, connection, error)) &&
           watchdog_note_progress(&link->side->watchdog, error);
}

bool link_create_handle(struct link *link, struct connection *connection, struct ibv_ah_attr *path,
                        struct error *error)
{
    int number = ETIMEDOUT;
    for (int tries = 0; number == ETIMEDOUT && tries < (link->spec.probe ? 1 : NEIGHBOUR_TRIES);
         tries++) {
        connection->handle = ibv_create_ah(link->pd, path);
        if (connection->handle)
            return true;
        number = errno;
    }
    if (device_found_no_route(number))
        return FAIL_AS(error, CAUSE_UNREACHABLE,
                       "found no route or neighbour for the other side: %s", strerror(number));
    return FAIL_ERRNO(error, number, "create an address handle");
}

cJSON *link_list_numbers(const struct link *link, bool targets)
{
    cJSON *numbers = cJSON_CreateArray();
    for (uint32_t i = 0; i < link->layout.connections; i++) {
        const struct connection *connection = &link->connections[i];
        json_push(numbers,
                  cJSON_CreateNumber((targets ? connection->target : connection->qp)->qp_num));
    }
    return numbers;
}
