/* Telling whose message a completed receive holds. */
#include "rdma/link_private.h"

static int compare_numbers(const void *left, const void *right)
{
    const struct qp_number *a = left, *b = right;
    return (a->number > b->number) - (a->number < b->number);
}

void link_index_numbers(struct link *link, const cJSON *numbers)
{
    uint32_t count = link->layout.connections;
    link->numbers = xcalloc(count, sizeof(*link->numbers));
    const cJSON *number = numbers ? numbers->child : NULL;
    for (uint32_t i = 0; i < count && number; i++, number = number->next)
        link->numbers[i] = (struct qp_number){(uint32_t)json_as_int(number, 0), i};
    qsort(link->numbers, count, sizeof(*link->numbers), compare_numbers);
}

static const struct qp_number *look_up(const struct link *link, uint32_t number)
{
    return bsearch(&(struct qp_number){.number = number}, link->numbers, link->layout.connections,
                   sizeof(*link->numbers), compare_numbers);
}

/* Which queue pair an XRC completion names is the driver's choice, so each client but the first
 * says who it is. A stock one does not. */
static bool identify_on_shared_queue(const struct link *link, const struct ibv_wc *done,
                                     struct completion *completion, struct error *error)
{
    if (link->layout.connections == 1 && side_faces_stock(link->side)) {
        completion->connection = 0;
    } else if (link->domain && !side_faces_stock(link->side)) {
        completion->connection = done->wc_flags & IBV_WC_WITH_IMM ? be32toh(done->imm_data) : 0;
    } else {
        const struct qp_number *found = look_up(link, done->qp_num);
        completion->connection = found ? found->connection : UINT32_MAX;
    }
    return completion->connection < link->layout.connections ||
           FAIL_AS(error, CAUSE_DATA_CORRUPTION, "a message arrived on an unknown connection");
}

/* rdma_cm tells a datagram server nothing of its client, so the first arrival has to. */
static bool learn_sender(struct link *link, struct connection *connection, struct ibv_wc *done,
                         uint32_t slot, struct error *error)
{
    struct ibv_grh *header = (struct ibv_grh *)(link_slot(link, slot) - ROUTE_HEADER);
    struct ibv_ah_attr path;
    if (ibv_init_ah_from_wc(link->context, (uint8_t)link->side->job->route.port, done, header,
                            &path) != 0)
        return FAIL(error, "cannot tell from a datagram's header where it came from");
    /* The answer has the case's class, whatever became of it on the way here. */
    int64_t traffic_class = params_traffic_class(&link->side->job->params);
    if (traffic_class != UNSET)
        path.grh.traffic_class = (uint8_t)traffic_class;
    connection->remote_qpn = done->src_qp;
    return link_create_handle(link, connection, &path, error);
}

/* Anyone can send to a datagram queue pair: another job in the group, or an earlier case, late.
 * Their immediate data was not made with this case's seed. */
static bool identify_lossy(struct link *link, struct ibv_wc *done, struct completion *completion,
                           struct error *error)
{
    const struct side *side = link->side;
    bool known = !link_is(link, TRANSPORT_UD) || done->src_qp == link->connections->remote_qpn;
    if (link_is_numbered(link)) {
        completion->sequence = be32toh(done->imm_data) ^ side->job->seed;
        /* A loop that runs for a duration has to tell them apart itself. */
        known =
            (done->wc_flags & IBV_WC_WITH_IMM) &&
            (completion->sequence < side_param(side, PARAM_COUNT) ||
             side_param(side, PARAM_DURATION) != UNSET || completion->sequence == SEQUENCE_PROBE);
    }
    if (known && link->spec.shape.setup == SETUP_MULTICAST) {
        const struct qp_number *sender = look_up(link, done->src_qp);
        known = sender != NULL;
        if (known)
            completion->connection =
                completion->queue * link->layout.connections + sender->connection;
    }
    if (!known) {
        completion->kind = COMPLETED_NOTHING;
        return link_receive(link, completion->queue, completion->slot, error);
    }
    if (!link_is(link, TRANSPORT_UD))
        return true;
    completion->length -= ROUTE_HEADER;
    struct connection *connection = &link->connections[completion->queue];
    return connection->handle || !link_sends(link) ||
           learn_sender(link, connection, done, completion->slot, error);
}

bool link_identify(struct link *link, struct ibv_wc *done, struct completion *completion,
                   struct error *error)
{
    completion->queue = completion->connection;
    completion->length = done->byte_len;
    completion->sequence = UNSET;
    if (link->shared)
        return identify_on_shared_queue(link, done, completion, error);
    return !shape_is_lossy(&link->spec.shape) || identify_lossy(link, done, completion, error);
}

int link_arrived_dscp(const struct link *link, const struct completion *arrival)
{
    /* An IPv4 header takes the end of the room. */
    const struct gid *gid = &link->side->job->route.gid;
    const uint8_t *ip = link_slot(link, arrival->slot) - address_header_size(&gid->address);
    if (gid->type != GID_ROCE_V2)
        return -1;
    return address_family(&gid->address) == FAMILY_IPV4 ? ip[1] >> 2
                                                        : (ip[0] & 0xf) << 2 | ip[1] >> 6;
}
