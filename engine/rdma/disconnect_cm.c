/* Ending connections that rdma_cm made. The server hangs up, and the client answers. */
#include <errno.h>

#include "rdma/cm.h"

static bool migrate(struct link *link, struct error *error)
{
    link->first_cm_channel = link->cm_channel;
    if (!cm_open_channel(link, error))
        return false;
    for (uint32_t i = 0, count = link->layout.connections; i <= count; i++) {
        if (rdma_migrate_id(i < count ? link->connections[i].id : link->anchor, link->cm_channel) !=
            0)
            return FAIL_ERRNO(error, errno, "migrate to a new event channel");
        if (!watchdog_note_progress(&link->side->watchdog, error))
            return false;
    }
    return side_barrier(link->side, "migrated", error);
}

static bool hang_up(struct link *link, struct connection *connection, struct error *error)
{
    return !side_is_server(link->side) || rdma_disconnect(connection->id) == 0 ||
           FAIL_ERRNO(error, errno, "disconnect");
}

static bool reply(struct link *link, const struct cm_event *event, struct error *error)
{
    (void)error;
    /* On iWARP the connection may be gone already. */
    if (!side_is_server(link->side))
        rdma_disconnect(event->id);
    return true;
}

static void hang_up_all(const struct link *link)
{
    for (uint32_t i = 0; i < link->layout.connections; i++)
        rdma_disconnect(link->connections[i].id);
}

/* It may have hung up already, or be gone. rping's client is the one that does so first. */
static bool part_from_stock(struct link *link, struct error *error)
{
    bool first = side_is_server(link->side) != (link->side->job->stock.protocol == STOCK_RPING);
    if (first)
        hang_up_all(link);
    for (struct cm_event event; link->hang_ups < link->layout.connections; link->hang_ups++) {
        if (!cm_await(link, RDMA_CM_EVENT_DISCONNECTED, RDMA_CM_EVENT_DISCONNECTED, &event,
                      error)) {
            error_note_wait(error, "the other side to disconnect");
            return false;
        }
    }
    if (!first)
        hang_up_all(link);
    return true;
}

bool disconnect_cm(struct link *link, struct error *error)
{
    static const struct cm_step disconnect = {METRIC_STEP_DISCONNECT, hang_up, "disconnect",
                                              RDMA_CM_EVENT_DISCONNECTED, reply};
    /* After a migration only the new channel is read, so each event proves that an id has moved. */
    return (side_param(link->side, PARAM_MIGRATE) <= 0 || migrate(link, error)) &&
           (side_faces_stock(link->side) ? part_from_stock(link, error)
                                         : cm_run_step(link, &disconnect, error));
}
