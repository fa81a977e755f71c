#include "rdma/cm_disconnect.h"

#include <errno.h>

#include "rdma/cm_events.h"
#include "rdma/cm_step.h"
#include "rdma/device.h"
#include "rdma/qp_set_state.h"

static bool migrate(struct qp_set *qps, struct error *error)
{
    qps->first_cm_channel = qps->cm_channel;
    if (!cm_open_channel(qps, error))
        return false;
    for (uint32_t i = 0, count = qps->layout.connections; i <= count; i++) {
        if (rdma_migrate_id(i < count ? qps->connections[i].id : qps->bound_id, qps->cm_channel) !=
            0)
            return FAIL_ERRNO(error, errno, "migrate to a new event channel");
        if (!watchdog_note_progress(&qps->side->watchdog, error))
            return false;
    }
    return side_barrier(qps->side, "migrated", error);
}

static bool start_disconnect(struct qp_set *qps, struct connection *connection, struct error *error)
{
    return !side_is_server(qps->side) || rdma_disconnect(connection->id) == 0 ||
           FAIL_ERRNO(error, errno, "disconnect");
}

static bool answer_disconnect(struct qp_set *qps, const struct cm_event *event, struct error *error)
{
    (void)error;
    /* On iWARP the connection may be gone already. */
    if (!side_is_server(qps->side))
        rdma_disconnect(event->id);
    return true;
}

static void disconnect_all(const struct qp_set *qps)
{
    for (uint32_t i = 0; i < qps->layout.connections; i++)
        rdma_disconnect(qps->connections[i].id);
}

/* Such a peer may have disconnected already, or have exited. */
static bool disconnect_from_unsupervised(struct qp_set *qps, struct error *error)
{
    bool first = side_is_server(qps->side) != side_peer(qps->side)->client_disconnects_first;
    if (first)
        disconnect_all(qps);
    for (struct cm_event event; qps->disconnects < qps->layout.connections; qps->disconnects++) {
        if (!cm_await(qps, RDMA_CM_EVENT_DISCONNECTED, RDMA_CM_EVENT_DISCONNECTED, &event, error)) {
            error_note_wait(error, "the other side to disconnect");
            return false;
        }
    }
    if (!first)
        disconnect_all(qps);
    return true;
}

bool cm_disconnect(struct qp_set *qps, struct error *error)
{
    static const struct cm_step disconnect = {METRIC_STEP_DISCONNECT, start_disconnect,
                                              "disconnect", RDMA_CM_EVENT_DISCONNECTED,
                                              answer_disconnect};
    /* After a migration only the new channel is read, so each event proves that an id has moved. */
    return (side_param(qps->side, PARAM_MIGRATE) <= 0 || migrate(qps, error)) &&
           (side_peer(qps->side)->unsupervised ? disconnect_from_unsupervised(qps, error)
                                               : cm_run_step(qps, &disconnect, error));
}
