/* A link's life, and posting work to it. */
#include <errno.h>

#include "rdma/link_private.h"

struct link *link_new(const struct side *side)
{
    struct link *link = xcalloc(1, sizeof(*link));
    link->side = side;
    return link;
}

/* A message of no bytes has no scatter entry. */
static int describe_slot(const struct link *link, uint32_t slot, struct ibv_sge *piece)
{
    if (link->message_size == 0)
        return 0;
    *piece = (struct ibv_sge){(uintptr_t)link_slot(link, slot), link->message_size,
                              link->memory.region->lkey};
    return 1;
}

bool link_send(struct link *link, uint32_t connection, uint32_t slot, struct error *error)
{
    struct ibv_sge piece;
    struct ibv_send_wr *refused, request = {
                                     .wr_id = request_id(false, connection, slot),
                                     .sg_list = &piece,
                                     .num_sge = describe_slot(link, slot, &piece),
                                     .opcode = IBV_WR_SEND,
                                     .send_flags = IBV_SEND_SIGNALED,
                                 };
    if (link->message_size > 0 && link->message_size <= link->spec.inline_size)
        request.send_flags |= IBV_SEND_INLINE;
    int status = ibv_post_send(link->connections[connection].qp, &request, &refused);
    return status == 0 || FAIL_ERRNO(error, status < 0 ? errno : status, "post a send");
}

bool link_receive(struct link *link, uint32_t connection, uint32_t slot, struct error *error)
{
    struct ibv_sge piece;
    struct ibv_recv_wr *refused, request = {
                                     .wr_id = request_id(true, connection, slot),
                                     .sg_list = &piece,
                                     .num_sge = describe_slot(link, slot, &piece),
                                 };
    int status = ibv_post_recv(link->connections[connection].qp, &request, &refused);
    return status == 0 || FAIL_ERRNO(error, status < 0 ? errno : status, "post a receive");
}

/* On iWARP a server may not send until its client has. The hello is empty, and is not counted. */
static bool trade_hello(struct link *link, struct error *error)
{
    bool server = side_is_server(link->side);
    uint32_t count = link->spec.connections;
    for (uint32_t i = 0; server && i < count; i++)
        if (!link_receive(link, i, 0, error))
            return false;
    if (!side_barrier(link->side, "hello", error))
        return false;
    for (uint32_t i = 0; !server && i < count; i++)
        if (!link_send(link, i, 0, error))
            return false;
    for (struct completion completion; count > 0; count--) {
        if (!link_wait(link, &completion, error)) {
            error_append(error, " while waiting for the client's hello");
            return false;
        }
    }
    return true;
}

bool link_open(struct link *link, const struct link_spec *spec, struct error *error)
{
    link->spec = *spec;
    link->connections = xcalloc(spec->connections, sizeof(*link->connections));
    bool connected = spec->setup == SETUP_CM ? connect_cm(link, error) : connect_verbs(link, error);
    if (!connected || !link_read_back(link, error))
        return false;
    bool iwarp = link->context->device->transport_type == IBV_TRANSPORT_IWARP;
    return !(iwarp && spec->server_sends_first) || trade_hello(link, error);
}

const struct link_spec *link_granted(const struct link *link)
{
    return &link->spec;
}

bool link_map_slots(struct link *link, size_t slots, size_t message_size, struct error *error)
{
    if (link->port.max_msg_sz && message_size > link->port.max_msg_sz)
        return FAIL_AS(error, CAUSE_UNSUPPORTED, "the port's largest message is %s",
                       units_size(link->port.max_msg_sz).text);
    link->message_size = (uint32_t)message_size;
    return memory_open(&link->memory, link->pd, slots, message_size, error);
}

uint8_t *link_slot(const struct link *link, uint32_t slot)
{
    return memory_slot(&link->memory, slot);
}

static bool check_drained(struct link *link, struct error *error)
{
    struct ibv_wc *stray = &link->polled[0];
    if (link->polled_taken < link->polled_count)
        stray += link->polled_taken;
    else if (ibv_poll_cq(link->cq, 1, stray) == 0)
        return true;
    if (stray->status != IBV_WC_SUCCESS)
        return FAIL(error, "after the last message, a request failed with '%s'",
                    ibv_wc_status_str(stray->status));
    return FAIL_AS(error, CAUSE_DATA_CORRUPTION,
                   "a message arrived after the last one that was sent");
}

bool link_finish(struct link *link, struct error *error)
{
    /* The second meeting keeps one side's disconnect from flushing what the other is checking. */
    return side_barrier(link->side, "done", error) && link_check_events(link, error) &&
           check_drained(link, error) && side_barrier(link->side, "checked", error) &&
           (link->spec.setup != SETUP_CM || disconnect_cm(link, error));
}

void link_recheck_port(struct link *link, struct error *error)
{
    struct error found;
    if (link->context && !link_check_port(link, &found) && found.cause == CAUSE_PORT_DOWN)
        *error = found;
}

void link_free(struct link *link)
{
    for (uint32_t i = 0; link->connections && i < link->spec.connections; i++) {
        struct connection *connection = &link->connections[i];
        if (connection->qp && connection->id)
            rdma_destroy_qp(connection->id);
        else if (connection->qp)
            ibv_destroy_qp(connection->qp);
        if (connection->id)
            rdma_destroy_id(connection->id);
        watch_beat(&link->side->watch, &(struct error){0});
    }
    memory_close(&link->memory);
    if (link->cq)
        ibv_destroy_cq(link->cq);
    if (link->channel)
        ibv_destroy_comp_channel(link->channel);
    if (link->pd)
        ibv_dealloc_pd(link->pd);
    if (link->anchor)
        rdma_destroy_id(link->anchor);
    if (link->cm_channel)
        rdma_destroy_event_channel(link->cm_channel);
    if (link->first_cm_channel)
        rdma_destroy_event_channel(link->first_cm_channel);
    if (link->context && link->spec.setup == SETUP_VERBS)
        ibv_close_device(link->context);
    free(link->connections);
    free(link);
}
