/* Waiting for rdma_cm's events, each with a deadline. */
#include <errno.h>
#include <string.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/text.h"
#include "rdma/cm.h"

bool cm_open_channel(struct link *link, struct error *error)
{
    link->cm_channel = rdma_create_event_channel();
    if (link->cm_channel) {
        link_unblock(link->cm_channel->fd);
        return true;
    }
    int number = errno;
    return device_check_cm_node(error) &&
           FAIL_ERRNO(error, number, "create an rdma_cm event channel");
}

static void copy_event(const struct link *link, const struct rdma_cm_event *event,
                       struct cm_event *copy)
{
    *copy = (struct cm_event){.type = event->event, .status = event->status, .id = event->id};
    /* For a failure of its own, the library passes on its -1. */
    if (copy->status == -1 && errno > 0 && errno != EAGAIN)
        copy->status = -errno;
    if (link_is(link, TRANSPORT_UD))
        copy->datagram = event->param.ud;
    /* Both kinds of parameter begin with the private data. */
    if (event->param.conn.private_data_len >= sizeof(copy->words))
        memcpy(copy->words, event->param.conn.private_data, sizeof(copy->words));
    for (size_t i = 0; i < LENGTH(copy->words); i++)
        copy->words[i] = be32toh(copy->words[i]);
}

static bool next_event(struct link *link, int64_t deadline, struct cm_event *copy,
                       struct error *error)
{
    struct rdma_cm_event *event;
    while (rdma_get_cm_event(link->cm_channel, &event) != 0) {
        if (errno != EAGAIN)
            return FAIL_ERRNO(error, errno, "read an rdma_cm event");
        struct pollfd fd = {.fd = link->cm_channel->fd, .events = POLLIN};
        if (!watchdog_poll(&link->side->watchdog, &fd, 1, deadline, true, error)) {
            if (error->cause == CAUSE_TIMEOUT)
                link_check_port(link, error);
            return false;
        }
    }
    copy_event(link, event, copy);
    rdma_ack_cm_event(event);
    return true;
}

static bool is_from_stock_client(const struct link *link, struct rdma_cm_id *id)
{
    struct address first = address_from_socket((const struct sockaddr *)&link->destination);
    struct address this = address_from_socket(rdma_get_peer_addr(id));
    return side_faces_stock(link->side) && (link->requests == 0 || address_equal(&first, &this));
}

static bool is_invited(const struct link *link, const struct cm_event *event)
{
    if (side_faces_stock(link->side))
        return is_from_stock_client(link, event->id) && link->requests < link->layout.connections;
    uint32_t index = event->words[GREETING_CONNECTION];
    return side_is_server(link->side) && event->words[GREETING_SEED] == link->side->job->seed &&
           index < link->layout.connections && !link->connections[index].id;
}

bool cm_turn_away(const struct link *link, struct rdma_cm_id *id, struct error *error)
{
    bool too_many = is_from_stock_client(link, id);
    rdma_reject(id, NULL, 0);
    rdma_destroy_id(id);
    return !too_many ||
           FAIL_AS(error, CAUSE_PEER_MISMATCH, "the client asked for more than %u connection%s",
                   link->requests, PLURAL(link->requests));
}

/* The reasons are InfiniBand's; iWARP has a negative errno. */
static bool explain_stock(const struct link *link, const struct cm_event *event,
                          struct error *error)
{
    enum {
        NO_SUCH_SERVICE = 8,
        BY_THE_PROGRAM = 28
    };
    if (event->type == RDMA_CM_EVENT_DISCONNECTED || side_is_server(link->side))
        return FAIL_AS(error, CAUSE_PEER_LOST, "the other side gave up its connection");
    if (event->status > 0 && event->status != NO_SUCH_SERVICE && event->status != BY_THE_PROGRAM)
        return FAIL_AS(error, CAUSE_CM_FAILED,
                       "the server's host rejected the connection (reason %d)", event->status);
    return event->status == BY_THE_PROGRAM
               ? FAIL_AS(error, CAUSE_PEER_MISMATCH, "the server refused a connection")
               : FAIL_AS(error, CAUSE_PEER_ABSENT, "the server's host refused port %d (reason %d)",
                         link->side->job->stock.port, event->status);
}

static bool unexpected(struct link *link, const struct cm_event *event, struct error *error)
{
    if (!link_check_port(link, error))
        return false;
    if (side_faces_stock(link->side) &&
        (event->type == RDMA_CM_EVENT_REJECTED || event->type == RDMA_CM_EVENT_DISCONNECTED))
        return explain_stock(link, event, error);
    int number = -event->status;
    if (event->type == RDMA_CM_EVENT_ADDR_ERROR && device_found_no_route(number))
        return FAIL_AS(error, CAUSE_UNREACHABLE, "found no route or neighbour for the server (%s)",
                       strerror(number));
    if (number > 0)
        return FAIL(error, "rdma_cm reported %s (%s)", rdma_event_str(event->type),
                    strerror(number));
    return FAIL(error, "rdma_cm reported %s (status %d)", rdma_event_str(event->type),
                event->status);
}

bool cm_await(struct link *link, enum rdma_cm_event_type this, enum rdma_cm_event_type that,
              struct cm_event *event, struct error *error)
{
    enum symptom *symptom = &link->side->outcome->symptom;
    *symptom = link->spec.shape.setup == SETUP_CM ? SYMPTOM_CONNECTING : SYMPTOM_NONE;
    for (int64_t deadline = watchdog_deadline(&link->side->watchdog);
         next_event(link, deadline, event, error);) {
        if (event->type == RDMA_CM_EVENT_CONNECT_REQUEST && !is_invited(link, event)) {
            if (!cm_turn_away(link, event->id, error))
                return false;
        } else if ((event->type == this || event->type == that) && event->status >= 0) {
            *symptom = SYMPTOM_NONE;
            return watchdog_note_progress(&link->side->watchdog, error);
        } else if (event->type != RDMA_CM_EVENT_TIMEWAIT_EXIT &&
                   event->type != RDMA_CM_EVENT_ADDR_CHANGE) {
            return unexpected(link, event, error);
        }
    }
    return false;
}

bool cm_await_client(struct link *link, struct error *error)
{
    struct cm_event event;
    if (!side_await_client(link->side, link->cm_channel->fd,
                           clock_now() + link->side->job->stock.wait, error) ||
        !cm_await(link, RDMA_CM_EVENT_CONNECT_REQUEST, RDMA_CM_EVENT_CONNECT_REQUEST, &event,
                  error))
        return false;
    link->connections[link->requests++].id = event.id;
    link->destination = event.id->route.addr.dst_storage;
    return true;
}

bool cm_run_step(struct link *link, const struct cm_step *step, struct error *error)
{
    int64_t since = clock_now();
    uint32_t count = link->layout.connections;
    for (uint32_t started = 0, ended = 0; ended < count; ended++) {
        while (started < MIN(count, ended + IN_FLIGHT))
            if (!step->start(link, &link->connections[started++], error) ||
                !watchdog_note_progress(&link->side->watchdog, error))
                return false;
        if (!step->awaited)
            continue;
        struct cm_event event;
        if (!cm_await(link, step->event, step->event, &event, error)) {
            error_note_wait(error, "%s %u of %u", step->awaited, ended + 1, count);
            return false;
        }
        if (step->finish && !step->finish(link, &event, error))
            return false;
    }
    link_record_step(link, step->metric, since);
    return true;
}
