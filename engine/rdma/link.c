/* A link's life. */
#include "base/clock.h"
#include "rdma/link_private.h"

struct link *link_new(const struct side *side, const struct link_spec *spec)
{
    const struct worker_job *job = side->job;
    struct link *link = xcalloc(1, sizeof(*link));
    link->side = side;
    link->spec = *spec;
    link->spec.shared_queue |= link_is(link, TRANSPORT_XRC);

    bool multicast = spec->shape.setup == SETUP_MULTICAST;
    uint32_t count =
        (uint32_t)shape_expected_counts(&spec->shape, &job->params, job->side).connections;
    struct link_layout *layout = &link->layout;
    layout->connections = count;
    layout->lanes_per_queue = link->spec.shared_queue || multicast ? count : 1;
    if (link_receives(link))
        layout->queues = link->spec.shared_queue ? 1 : count;
    layout->lanes = layout->queues * layout->lanes_per_queue;
    if (!side_is_server(side) && !multicast)
        layout->first_connection = (uint32_t)(job->side - SIDE_CLIENT) * count;

    link->connections = xcalloc(count, sizeof(*link->connections));
    for (uint32_t i = 0; i < count; i++)
        link->connections[i].traffic_class = UNSET;
    return link;
}

const struct link_layout *link_layout(const struct link *link)
{
    return &link->layout;
}

const struct link_spec *link_granted(const struct link *link)
{
    return &link->spec;
}

/* On iWARP a server may not send until its client has. The hello is empty, and is not counted. */
static bool trade_hello(struct link *link, struct error *error)
{
    bool server = side_is_server(link->side);
    uint32_t count = link->layout.connections;
    for (uint32_t i = 0; server && i < count; i++)
        if (!link_receive(link, i, 0, error))
            return false;
    if (!side_barrier(link->side, "hello", error))
        return false;
    for (uint32_t i = 0; !server && i < count; i++)
        if (!link_post(link, &(struct request){.connection = i}, error))
            return false;
    for (struct completion completion; count > 0; count--) {
        if (!link_wait(link, FULL_TIMEOUT, &completion, error)) {
            error_note_wait(error, "the client's hello");
            return false;
        }
    }
    return true;
}

bool link_is_numbered(const struct link *link)
{
    return shape_is_lossy(&link->spec.shape) && !side_faces_stock(link->side);
}

static bool is_held_back(const struct link *link)
{
    return side_faces_stock(link->side) && link->spec.shape.setup == SETUP_CM;
}

static bool record_connections(struct link *link, struct error *error)
{
    link->side->outcome->counts.connections = link->layout.connections;
    return link_read_back(link, error);
}

bool link_open(struct link *link, uint32_t send_depth, uint32_t receive_depth, struct error *error)
{
    static bool (*const connect[])(struct link *, struct error *) = {
        [SETUP_VERBS] = connect_verbs, [SETUP_CM] = connect_cm, [SETUP_MULTICAST] = join_group};
    link->spec.send_depth = send_depth;
    link->spec.receive_depth = receive_depth;
    if (!connect[link->spec.shape.setup](link, error) ||
        (!is_held_back(link) && !record_connections(link, error)))
        return false;
    if (link->shared && (!link->domain || side_faces_stock(link->side))) {
        cJSON *numbers = link_list_numbers(link, link->domain != NULL);
        link_index_numbers(link, numbers);
        cJSON_Delete(numbers);
    }
    bool iwarp = link->context->device->transport_type == IBV_TRANSPORT_IWARP;
    bool server_starts = link->spec.both_start ||
                         (link->spec.shape.server_leads && !shape_fetches(&link->spec.shape));
    return !(iwarp && server_starts) || side_faces_stock(link->side) || trade_hello(link, error);
}

bool link_start(struct link *link, struct error *error)
{
    return (!is_held_back(link) || (complete_cm(link, error) && record_connections(link, error))) &&
           side_barrier(link->side, STEP_START, error);
}

bool link_finish(struct link *link, struct error *error)
{
    link->quiet_since = clock_now();
    /* The meeting keeps one side's disconnect from flushing what another is still checking. */
    if (!link_check_events(link, error) || !side_barrier(link->side, "checked", error))
        return false;
    if (link->spec.shape.setup == SETUP_MULTICAST)
        return leave_group(link, error);
    return link->spec.shape.setup != SETUP_CM || link_is(link, TRANSPORT_UD) ||
           disconnect_cm(link, error);
}

int64_t link_quiet_since(const struct link *link)
{
    return link && link->quiet_since ? link->quiet_since : clock_now();
}

static void free_connection(struct connection *connection)
{
    if (connection->handle)
        ibv_destroy_ah(connection->handle);
    if (connection->id) {
        if (connection->id->qp)
            rdma_destroy_qp(connection->id);
        rdma_destroy_id(connection->id);
        return;
    }
    if (connection->qp)
        ibv_destroy_qp(connection->qp);
    if (connection->target)
        ibv_destroy_qp(connection->target);
}

void link_free(struct link *link)
{
    if (!link)
        return;
    int64_t since = clock_now();
    for (uint32_t i = 0; i < link->layout.connections; i++) {
        free_connection(&link->connections[i]);
        watchdog_note_progress(&link->side->watchdog, &(struct error){0});
    }
    if (!link->side->outcome->error.cause)
        link_record_step(link, METRIC_STEP_DESTROY, since);

    if (link->shared)
        ibv_destroy_srq(link->shared);
    if (link->domain)
        ibv_close_xrcd(link->domain);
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
    if (link->context && link->spec.shape.setup == SETUP_VERBS)
        ibv_close_device(link->context);
    free(link->numbers);
    free(link->connections);
    free(link);
}

void link_record_step(const struct link *link, enum metric_id metric, int64_t since)
{
    if (link->spec.timed_steps && link->layout.connections > 0 && !side_is_server(link->side))
        metrics_set(&link->side->outcome->metrics, metric,
                    (clock_now() - since) / link->layout.connections);
}
