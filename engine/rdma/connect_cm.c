/* Connecting and disconnecting through rdma_cm, one event at a time, each with a deadline. */
#include <errno.h>

#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/clock.h"
#include "rdma/cm_address.h"
#include "rdma/link_private.h"

/* Connections being made at once: few enough for the server's backlog and its management queue. */
enum {
    IN_FLIGHT = 32
};

/* A request's private data. It keeps strangers out, and gives both sides the same numbering. */
struct greeting {
    uint32_t zero; /* under AF_IB the kernel reads these bytes as its own header */
    uint32_t seed;
    uint32_t connection;
};

/* A copy, so that the event can be acknowledged at once: an id with one outstanding can be neither
 * destroyed nor migrated. */
struct cm_event {
    enum rdma_cm_event_type type;
    int status;
    struct rdma_cm_id *id;
    struct greeting greeting;
};

struct dialling {
    struct sockaddr_storage own, server;
    uint32_t started, established;
};

static bool open_channel(struct link *link, struct error *error)
{
    static const char node[] = "/dev/infiniband/rdma_cm";
    link->cm_channel = rdma_create_event_channel();
    if (link->cm_channel) {
        link_unblock(link->cm_channel->fd);
        return true;
    }
    int number = errno;
    if (access(node, R_OK | W_OK) == 0)
        return FAIL_ERRNO(error, number, "create an rdma_cm event channel");
    if (errno == ENOENT)
        return FAIL_AS(error, CAUSE_NO_DEVICE, "%s is missing; is the module rdma_ucm loaded?",
                       node);
    return FAIL_AS(error, CAUSE_NO_PERMISSION, "cannot open %s: %s", node, strerror(errno));
}

static bool next_event(struct link *link, int64_t deadline, struct cm_event *copy,
                       struct error *error)
{
    struct rdma_cm_event *event;
    while (rdma_get_cm_event(link->cm_channel, &event) != 0) {
        if (errno != EAGAIN)
            return FAIL_ERRNO(error, errno, "read an rdma_cm event");
        struct pollfd fd = {.fd = link->cm_channel->fd, .events = POLLIN};
        if (!watch_poll(&link->side->watch, &fd, 1, deadline, true, error)) {
            if (error->cause == CAUSE_TIMEOUT)
                link_check_port(link, error);
            return false;
        }
    }
    *copy = (struct cm_event){.type = event->event, .status = event->status, .id = event->id};
    /* For a failure of its own, the library passes on its -1. */
    if (copy->status == -1 && errno > 0 && errno != EAGAIN)
        copy->status = -errno;
    if (event->event == RDMA_CM_EVENT_CONNECT_REQUEST &&
        event->param.conn.private_data_len >= sizeof(copy->greeting))
        memcpy(&copy->greeting, event->param.conn.private_data, sizeof(copy->greeting));
    rdma_ack_cm_event(event);
    return true;
}

static bool check_device(const struct link *link, const struct rdma_cm_id *id, struct error *error)
{
    const struct route *route = &link->side->job->route;
    if (!id->verbs)
        return FAIL_AS(error, CAUSE_CM_FAILED, "rdma_cm finds no device for %s",
                       address_show(&route->address).text);
    const char *device = ibv_get_device_name(id->verbs->device);
    if (strcmp(device, route->device) == 0 && id->port_num == route->port)
        return true;
    return FAIL_AS(error, CAUSE_WRONG_INTERFACE, "rdma_cm takes %s through %s port %d",
                   address_show(&route->address).text, device, id->port_num);
}

static bool explain_bind(struct link *link, int number, int port, struct error *error)
{
    /* A port that is down has lost its addresses. */
    const struct route *route = &link->side->job->route;
    link->context = device_open_by_name(route->device, error);
    bool up = link->context && link_check_port(link, error);
    if (link->context)
        ibv_close_device(link->context);
    link->context = NULL;
    if (!up)
        return false;
    if (side_param(link->side, PARAM_ADDRESS_FORMAT) == ADDRESS_GID && number == ENODEV &&
        route->gid.type != GID_IB)
        return FAIL_AS(error, CAUSE_UNSUPPORTED,
                       "rdma_cm does not bind to a GID (AF_IB) on this port");
    return FAIL(error, "cannot bind rdma_cm to %s port %d: %s", address_show(&route->address).text,
                port, strerror(number));
}

static bool bind_anchor(struct link *link, struct error *error)
{
    const struct side *side = link->side;
    int port = side_is_server(side) ? (int)MAX(side_param(side, PARAM_PORT), 0) : 0;
    struct sockaddr_storage own;
    cm_address_own(side, port, &own);
    if (rdma_create_id(link->cm_channel, &link->anchor, NULL, cm_port_space(side)) != 0)
        return FAIL_ERRNO(error, errno, "create an rdma_cm id");
    if (rdma_bind_addr(link->anchor, (struct sockaddr *)&own) != 0)
        return explain_bind(link, errno, port, error);
    if (!check_device(link, link->anchor, error))
        return false;
    link->context = link->anchor->verbs;
    return true;
}

static bool set_option(struct rdma_cm_id *id, int option, int64_t value, const char *action,
                       struct error *error)
{
    uint8_t byte = (uint8_t)value;
    if (value == UNSET || rdma_set_option(id, RDMA_OPTION_ID, option, &byte, sizeof(byte)) == 0)
        return true;
    int number = errno;
    return FAIL_AS(error, device_lacks_feature(number) ? CAUSE_UNSUPPORTED : CAUSE_UNKNOWN,
                   "cannot %s: %s", action, strerror(number));
}

/* A client's is set before its route is resolved. A server inherits it, except on iWARP, where it
 * takes its listener's. */
static bool set_tos(const struct link *link, struct rdma_cm_id *id, struct error *error)
{
    return set_option(id, RDMA_OPTION_ID_TOS, params_traffic_class(&link->side->job->params),
                      "set the TOS", error);
}

/* The ACK timeout is not negotiated, so each side sets its own; only now, since before the route
 * is resolved it would change the packet lifetime too. */
static bool equip(struct link *link, struct connection *connection,
                  struct rdma_conn_param *settings, struct error *error)
{
    const struct side *side = link->side;
    *settings = (struct rdma_conn_param){
        .retry_count = (uint8_t)side_param(side, PARAM_RETRY_COUNT),
        .rnr_retry_count = (uint8_t)side_param(side, PARAM_RNR_RETRY),
    };
    return check_device(link, connection->id, error) &&
           set_option(connection->id, RDMA_OPTION_ID_ACK_TIMEOUT,
                      side_param(side, PARAM_ACK_TIMEOUT), "set the ACK timeout", error) &&
           link_create_qp(link, connection, error);
}

/* Within the case's timeout, so that a missing neighbour is told as such and not as a timeout. */
static int resolve_timeout_ms(const struct link *link)
{
    return (int)(link->side->watch.timeout / 2 / MILLISECOND);
}

static bool dial_more(struct link *link, struct dialling *dialling, struct error *error)
{
    while (dialling->started < MIN(link->spec.connections, dialling->established + IN_FLIGHT)) {
        struct connection *connection = &link->connections[dialling->started++];
        if (rdma_create_id(link->cm_channel, &connection->id, connection,
                           cm_port_space(link->side)) != 0)
            return FAIL_ERRNO(error, errno, "create an rdma_cm id");
        if (!set_tos(link, connection->id, error))
            return false;
        if (rdma_resolve_addr(connection->id, (struct sockaddr *)&dialling->own,
                              (struct sockaddr *)&dialling->server, resolve_timeout_ms(link)) != 0)
            return FAIL_ERRNO(error, errno, "resolve the server's address");
    }
    return true;
}

static bool request(struct link *link, struct connection *connection, struct error *error)
{
    struct rdma_conn_param settings;
    if (!equip(link, connection, &settings, error))
        return false;
    struct greeting greeting = {0, htobe32(link->side->job->seed),
                                htobe32((uint32_t)(connection - link->connections))};
    settings.private_data = &greeting;
    settings.private_data_len = sizeof(greeting);
    return rdma_connect(connection->id, &settings) == 0 || FAIL_ERRNO(error, errno, "connect");
}

static bool is_invited(const struct link *link, const struct greeting *greeting)
{
    uint32_t index = be32toh(greeting->connection);
    return side_is_server(link->side) && be32toh(greeting->seed) == link->side->job->seed &&
           index < link->spec.connections && !link->connections[index].id;
}

static bool answer(struct link *link, const struct cm_event *event, struct error *error)
{
    struct connection *connection = &link->connections[be32toh(event->greeting.connection)];
    struct rdma_conn_param settings;
    connection->id = event->id;
    return equip(link, connection, &settings, error) &&
           (rdma_accept(connection->id, &settings) == 0 || FAIL_ERRNO(error, errno, "accept"));
}

/* The next event that is about this case's connections; others do not count as progress. */
static bool next_own_event(struct link *link, struct cm_event *event, struct error *error)
{
    for (int64_t deadline = watch_deadline(&link->side->watch);
         next_event(link, deadline, event, error);) {
        if (event->type == RDMA_CM_EVENT_CONNECT_REQUEST && !is_invited(link, &event->greeting)) {
            rdma_reject(event->id, NULL, 0);
            rdma_destroy_id(event->id);
        } else if (event->type != RDMA_CM_EVENT_TIMEWAIT_EXIT &&
                   event->type != RDMA_CM_EVENT_ADDR_CHANGE) {
            return watch_beat(&link->side->watch, error);
        }
    }
    return false;
}

static bool unexpected(struct link *link, const struct cm_event *event, struct error *error)
{
    if (!link_check_port(link, error))
        return false;
    int number = -event->status;
    if (event->type == RDMA_CM_EVENT_ADDR_ERROR &&
        (number == ETIMEDOUT || number == EHOSTUNREACH || number == ENETUNREACH))
        return FAIL_AS(error, CAUSE_UNREACHABLE, "found no route or neighbour for the server (%s)",
                       strerror(number));
    if (number > 0)
        return FAIL(error, "rdma_cm reported %s (%s)", rdma_event_str(event->type),
                    strerror(number));
    return FAIL(error, "rdma_cm reported %s (status %d)", rdma_event_str(event->type),
                event->status);
}

static bool advance(struct link *link, struct dialling *dialling, struct error *error)
{
    struct cm_event event;
    if (!next_own_event(link, &event, error))
        return false;
    switch (event.type) {
    case RDMA_CM_EVENT_ADDR_RESOLVED:
        return rdma_resolve_route(event.id, resolve_timeout_ms(link)) == 0 ||
               FAIL_ERRNO(error, errno, "resolve the route");
    case RDMA_CM_EVENT_ROUTE_RESOLVED:
        return request(link, event.id->context, error);
    case RDMA_CM_EVENT_CONNECT_REQUEST:
        return answer(link, &event, error);
    case RDMA_CM_EVENT_ESTABLISHED:
        dialling->established++;
        return true;
    default:
        return unexpected(link, &event, error);
    }
}

/* The client learns the address only once the server listens on it. */
static bool meet(struct link *link, struct dialling *dialling, struct error *error)
{
    const struct side *side = link->side;
    cJSON *mine = NULL;
    if (side_is_server(side)) {
        if (!set_tos(link, link->anchor, error))
            return false;
        if (rdma_listen(link->anchor, 4 * IN_FLIGHT) != 0)
            return FAIL_ERRNO(error, errno, "listen");
        mine = cm_address_publish(side, be16toh(rdma_get_src_port(link->anchor)), error);
        if (!mine)
            return false;
    }
    cm_address_own(side, 0, &dialling->own);
    cJSON *server = side_trade(side, "listening", mine, error);
    bool ok = server &&
              (side_is_server(side) || cm_address_resolve(side, server, &dialling->server, error));
    cJSON_Delete(server);
    return ok;
}

bool connect_cm(struct link *link, struct error *error)
{
    struct dialling dialling = {0};
    if (!open_channel(link, error) || !bind_anchor(link, error) ||
        !link_create_queues(link, error) || !meet(link, &dialling, error))
        return false;

    bool server = side_is_server(link->side);
    while (dialling.established < link->spec.connections) {
        if (!(server || dial_more(link, &dialling, error)) || !advance(link, &dialling, error)) {
            error_append(error, " while waiting for connection %u of %u", dialling.established + 1,
                         link->spec.connections);
            return false;
        }
    }
    return true;
}

static bool migrate(struct link *link, struct error *error)
{
    link->first_cm_channel = link->cm_channel;
    if (!open_channel(link, error))
        return false;
    for (uint32_t i = 0; i <= link->spec.connections; i++) {
        struct rdma_cm_id *id = i < link->spec.connections ? link->connections[i].id : link->anchor;
        if (rdma_migrate_id(id, link->cm_channel) != 0)
            return FAIL_ERRNO(error, errno, "migrate to a new event channel");
        if (!watch_beat(&link->side->watch, error))
            return false;
    }
    return side_barrier(link->side, "migrated", error);
}

static bool hang_up(struct rdma_cm_id *id, struct error *error)
{
    return rdma_disconnect(id) == 0 || FAIL_ERRNO(error, errno, "disconnect");
}

static bool await_disconnect(struct link *link, struct error *error)
{
    struct cm_event event;
    if (!next_own_event(link, &event, error))
        return false;
    if (event.type != RDMA_CM_EVENT_DISCONNECTED || event.status < 0)
        return unexpected(link, &event, error);
    /* The client's call is the reply. On iWARP the connection may be gone already. */
    if (!side_is_server(link->side))
        rdma_disconnect(event.id);
    return true;
}

bool disconnect_cm(struct link *link, struct error *error)
{
    /* After a migration only the new channel is read, so each event proves that an id has moved. */
    if (side_param(link->side, PARAM_MIGRATE) > 0 && !migrate(link, error))
        return false;
    uint32_t count = link->spec.connections, started = side_is_server(link->side) ? 0 : count;
    for (uint32_t ended = 0; ended < count; ended++) {
        while (started < MIN(count, ended + IN_FLIGHT))
            if (!hang_up(link->connections[started++].id, error))
                return false;
        if (!await_disconnect(link, error)) {
            error_append(error, " while waiting for disconnect %u of %u", ended + 1, count);
            return false;
        }
    }
    return true;
}
