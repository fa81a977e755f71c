/* Connecting through rdma_cm. The client takes all its connections through one step before the
 * next, so that each step can be timed. */
#include <errno.h>

#include "base/clock.h"
#include "rdma/cm.h"
#include "rdma/cm_address.h"

/* A client's is set before its route is resolved. A server inherits it, except on iWARP, where it
 * takes its listener's. */
static bool set_tos(const struct link *link, struct rdma_cm_id *id, struct error *error)
{
    return cm_set_option(id, RDMA_OPTION_ID_TOS, params_traffic_class(&link->side->job->params),
                         "set the TOS", error);
}

/* The ACK timeout is not negotiated, so each side sets its own; only now, since before the route
 * is resolved it would change the packet lifetime too. XRC's receiving side has none. */
static bool equip(struct link *link, struct connection *connection, struct error *error)
{
    return cm_check_device(link, connection->id, error) &&
           (connection->id->qp_type == IBV_QPT_XRC_RECV ||
            cm_set_option(connection->id, RDMA_OPTION_ID_ACK_TIMEOUT,
                          side_param(link->side, PARAM_ACK_TIMEOUT), "set the ACK timeout",
                          error)) &&
           link_create_qp(link, connection, error);
}

static struct rdma_conn_param settings_of(const struct link *link, const uint32_t *words,
                                          size_t count)
{
    bool retries = !link_is(link, TRANSPORT_UD);
    return (struct rdma_conn_param){
        .private_data = words,
        .private_data_len = (uint8_t)(count * sizeof(*words)),
        .responder_resources = link->spec.remote_access ? link_read_depth(link) : 0,
        .initiator_depth = link->spec.remote_access ? link_read_depth(link) : 0,
        .retry_count = retries ? (uint8_t)side_param(link->side, PARAM_RETRY_COUNT) : 0,
        .rnr_retry_count = retries ? (uint8_t)side_param(link->side, PARAM_RNR_RETRY) : 0,
    };
}

/* By default within the case's timeout, so that a missing neighbour is told as such. */
static int resolve_timeout_ms(const struct link *link)
{
    int64_t asked = side_param(link->side, PARAM_RESOLVE_TIMEOUT);
    return (int)((asked == UNSET ? link->side->watchdog.timeout / 2 : asked) / MILLISECOND);
}

static bool resolve_address(struct link *link, struct connection *connection, struct error *error)
{
    return set_tos(link, connection->id, error) &&
           (rdma_resolve_addr(connection->id, NULL, (struct sockaddr *)&link->destination,
                              resolve_timeout_ms(link)) == 0 ||
            FAIL_ERRNO(error, errno, "resolve the server's address"));
}

static bool resolve_route(struct link *link, struct connection *connection, struct error *error)
{
    return rdma_resolve_route(connection->id, resolve_timeout_ms(link)) == 0 ||
           FAIL_ERRNO(error, errno, "resolve the route");
}

static bool request(struct link *link, struct connection *connection, struct error *error)
{
    const uint32_t greeting[] = {[GREETING_SEED] = htobe32(link->side->job->seed),
                                 [GREETING_CONNECTION] =
                                     htobe32((uint32_t)(connection - link->connections))};
    struct rdma_conn_param settings = settings_of(link, greeting, LENGTH(greeting));
    return rdma_connect(connection->id, &settings) == 0 || FAIL_ERRNO(error, errno, "connect");
}

static bool take_answer(struct link *link, const struct cm_event *event, struct error *error)
{
    struct connection *connection = event->id->context;
    connection->remote_queue = event->words[0];
    return !link_is(link, TRANSPORT_UD) || cm_aim(link, connection, &event->datagram, error);
}

/* Many connections take longer to prepare than the server would wait for the first. */
static bool meet_again(const struct link *link, struct error *error)
{
    return link->layout.connections <= IN_FLIGHT || side_barrier(link->side, "prepared", error);
}

static bool prepare_to_dial(struct link *link, struct error *error)
{
    static const struct cm_step address = {METRIC_STEP_RESOLVE_ADDRESS, resolve_address,
                                           "the address of connection",
                                           .event = RDMA_CM_EVENT_ADDR_RESOLVED},
                                route = {METRIC_STEP_RESOLVE_ROUTE, resolve_route,
                                         "the route of connection",
                                         .event = RDMA_CM_EVENT_ROUTE_RESOLVED},
                                pairs = {METRIC_STEP_CREATE_QP, .start = equip};
    const struct cm_step *const steps[] = {&cm_step_create_id, &cm_step_bind, &address, &route,
                                           &pairs};
    for (size_t i = 0; i < LENGTH(steps); i++)
        if (!cm_run_step(link, steps[i], error))
            return false;
    return true;
}

static bool dial(struct link *link, struct error *error)
{
    static const struct cm_step connect = {METRIC_STEP_CONNECT, request, "connection",
                                           RDMA_CM_EVENT_ESTABLISHED, take_answer};
    return meet_again(link, error) && cm_run_step(link, &connect, error);
}

/* The answer's private data is the number of XRC's shared queue. */
static bool accept_one(struct link *link, struct connection *connection, struct error *error)
{
    uint32_t queue_number = htobe32(link->queue_number);
    struct rdma_conn_param settings = settings_of(link, &queue_number, link->domain != NULL);
    return rdma_accept(connection->id, &settings) == 0 || FAIL_ERRNO(error, errno, "accept");
}

static bool answer(struct link *link, const struct cm_event *event, struct error *error)
{
    struct connection *connection = &link->connections[event->words[GREETING_CONNECTION]];
    connection->id = event->id;
    connection->remote_qkey = RDMA_UDP_QKEY;
    if (!equip(link, connection, error))
        return false;
    /* In the port space ipoib, the key is the broadcast group's. */
    struct ibv_qp_attr attr;
    if (link_is(link, TRANSPORT_UD) &&
        ibv_query_qp(connection->qp, &attr, IBV_QP_QKEY, &(struct ibv_qp_init_attr){0}) == 0 &&
        attr.qkey)
        connection->remote_qkey = attr.qkey;
    return accept_one(link, connection, error);
}

static bool serve(struct link *link, struct error *error)
{
    if (!meet_again(link, error))
        return false;
    for (uint32_t made = 0, count = link->layout.connections; made < count;) {
        struct cm_event event;
        if (!cm_await(link, RDMA_CM_EVENT_CONNECT_REQUEST, RDMA_CM_EVENT_ESTABLISHED, &event,
                      error)) {
            error_note_wait(error, "connection %u of %u", made + 1, count);
            return false;
        }
        bool requested = event.type == RDMA_CM_EVENT_CONNECT_REQUEST;
        if (requested && !answer(link, &event, error))
            return false;
        /* A datagram's server hears nothing after its answer. */
        made += !requested || link_is(link, TRANSPORT_UD);
    }
    return true;
}

static bool listen_on_anchor(const struct link *link, struct error *error)
{
    /* A stock client sends all its requests at once. */
    uint32_t backlog =
        4 * IN_FLIGHT + (side_faces_stock(link->side) ? link->layout.connections : 0);
    return set_tos(link, link->anchor, error) &&
           (rdma_listen(link->anchor, (int)backlog) == 0 || FAIL_ERRNO(error, errno, "listen"));
}

/* The client learns the address only once the server listens on it. */
static bool meet(struct link *link, struct error *error)
{
    const struct side *side = link->side;
    cJSON *mine = NULL;
    if (side_is_server(side)) {
        if (!listen_on_anchor(link, error))
            return false;
        mine = cm_address_publish(side, be16toh(rdma_get_src_port(link->anchor)), error);
        if (!mine)
            return false;
    }
    cJSON *server = side_exchange(side, STEP_LISTENING, mine, error);
    bool ok = server &&
              (side_is_server(side) || cm_address_resolve(side, server, &link->destination, error));
    cJSON_Delete(server);
    return ok;
}

bool link_await_client(struct link *link, struct error *error)
{
    if (!cm_anchor(link, error) || !listen_on_anchor(link, error) ||
        !side_barrier(link->side, STEP_WAITING, error) || !cm_await_client(link, error))
        return false;
    struct address own = address_from_socket(rdma_get_local_addr(link->connections->id));
    struct address peer = address_from_socket(rdma_get_peer_addr(link->connections->id));
    cJSON *ends = cJSON_CreateObject();
    json_put_text(ends, "own", address_show(&own).text);
    json_put_text(ends, "peer", address_show(&peer).text);
    cJSON *answer = side_gather(link->side, STEP_PLACED, ends, error);
    bool placed = answer != NULL;
    cJSON_Delete(answer);
    return placed;
}

/* The queues are on the device that the first one came to. */
static bool take_stock_requests(struct link *link, struct error *error)
{
    link->context = link->connections->id->verbs;
    if (!link_create_queues(link, error) || !equip(link, link->connections, error))
        return false;
    for (struct cm_event event; link->requests < link->layout.connections;) {
        if (!cm_await(link, RDMA_CM_EVENT_CONNECT_REQUEST, RDMA_CM_EVENT_CONNECT_REQUEST, &event,
                      error)) {
            error_note_wait(error, "the request for connection %u of %u", link->requests + 1,
                            link->layout.connections);
            return false;
        }
        struct connection *connection = &link->connections[link->requests++];
        connection->id = event.id;
        if (!equip(link, connection, error))
            return false;
    }
    return true;
}

bool complete_cm(struct link *link, struct error *error)
{
    static const struct cm_step accept = {METRIC_STEP_CONNECT, accept_one, "connection",
                                          .event = RDMA_CM_EVENT_ESTABLISHED};
    return side_is_server(link->side) ? cm_run_step(link, &accept, error) : dial(link, error);
}

bool connect_cm(struct link *link, struct error *error)
{
    if (link->requests)
        return take_stock_requests(link, error);
    if (!cm_prepare(link, error) || !meet(link, error))
        return false;
    if (side_is_server(link->side))
        return serve(link, error);
    return prepare_to_dial(link, error) && (side_faces_stock(link->side) || dial(link, error));
}
