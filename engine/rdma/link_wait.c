/* Waiting for a link's completions, and for the events that mean none will come. */
#include <errno.h>
#include <sched.h>

#include "base/clock.h"
#include "rdma/link_private.h"

/* A polling wait reads the clock once in this many empty polls, and makes no system call until it
 * has been idle for this long: far longer than a round trip on an adapter. */
enum {
    POLLS_PER_LOOK = 64
};
#define PURE_SPIN MILLISECOND

static bool check_device_event(const struct link *link, const struct ibv_async_event *event,
                               struct error *error)
{
    switch (event->event_type) {
    case IBV_EVENT_PORT_ERR:
        return event->element.port_num != link->side->job->route.port ||
               FAIL_AS(error, CAUSE_PORT_DOWN, "the port went down");
    case IBV_EVENT_DEVICE_FATAL:
    case IBV_EVENT_CQ_ERR:
    case IBV_EVENT_QP_FATAL:
    case IBV_EVENT_QP_REQ_ERR:
    case IBV_EVENT_QP_ACCESS_ERR:
        return FAIL(error, "the device reported '%s'", ibv_event_type_str(event->event_type));
    default:
        return true;
    }
}

static bool check_device_events(struct link *link, struct error *error)
{
    bool ok = true;
    for (struct ibv_async_event event; ok && ibv_get_async_event(link->context, &event) == 0;) {
        ok = check_device_event(link, &event, error);
        ibv_ack_async_event(&event);
    }
    return ok;
}

bool link_check_events(struct link *link, struct error *error)
{
    if (!check_device_events(link, error))
        return false;
    for (struct rdma_cm_event *event;
         link->cm_channel && rdma_get_cm_event(link->cm_channel, &event) == 0;) {
        enum rdma_cm_event_type type = event->event;
        struct rdma_cm_id *id = event->id;
        if (type == RDMA_CM_EVENT_CONNECT_REQUEST)
            rdma_reject(id, NULL, 0);
        rdma_ack_cm_event(event);
        if (type == RDMA_CM_EVENT_CONNECT_REQUEST)
            rdma_destroy_id(id);
        else if (type != RDMA_CM_EVENT_ADDR_CHANGE)
            return FAIL(error, "rdma_cm reported %s", rdma_event_str(type));
    }
    return true;
}

static bool check_completion(struct link *link, const struct ibv_wc *done,
                             struct completion *completion, struct error *error)
{
    *completion = (struct completion){
        .arrival = done->wr_id >> 63,
        .connection = (uint32_t)(done->wr_id >> 32) & INT32_MAX,
        .slot = (uint32_t)done->wr_id,
        .length = done->byte_len,
    };
    if (done->status == IBV_WC_SUCCESS)
        return true;
    /* What became of the port says more than the request that it took with it. */
    if (!link_check_port(link, error))
        return false;
    if (!check_device_events(link, error) &&
        (error->cause == CAUSE_PORT_DOWN || done->status == IBV_WC_WR_FLUSH_ERR))
        return false;
    return FAIL_AS(
        error, done->status == IBV_WC_RNR_RETRY_EXC_ERR ? CAUSE_RECEIVER_NOT_READY : CAUSE_UNKNOWN,
        "a %s failed with '%s' (status %d, vendor error %#x)",
        completion->arrival ? "receive" : "send", ibv_wc_status_str(done->status), done->status,
        done->vendor_err);
}

/* Looks at everything but the completion queue; with a channel, sleeps until something happens. */
static bool look_around(struct link *link, int64_t deadline, struct error *error)
{
    struct pollfd fds[] = {
        {.fd = link->channel ? link->channel->fd : -1, .events = POLLIN},
        {.fd = link->context->async_fd, .events = POLLIN},
        {.fd = link->cm_channel ? link->cm_channel->fd : -1, .events = POLLIN},
    };
    if (!watch_poll(&link->side->watch, fds, LENGTH(fds), deadline, link->channel, error)) {
        if (error->cause == CAUSE_TIMEOUT)
            link_check_port(link, error);
        return false;
    }
    if ((fds[0].revents | fds[1].revents | fds[2].revents) & ~POLLIN)
        return FAIL_AS(error, CAUSE_NO_DEVICE, "the device was removed");

    struct ibv_cq *cq;
    void *cq_context;
    if (fds[0].revents && ibv_get_cq_event(link->channel, &cq, &cq_context) == 0) {
        ibv_ack_cq_events(cq, 1);
        link->armed = false;
    }
    return !(fds[1].revents || fds[2].revents) || link_check_events(link, error);
}

/* What a wait does after an empty poll. `since` is when it was first found idle, or 0. */
static bool idle(struct link *link, int64_t *since, struct error *error)
{
    if (link->channel && !link->armed) {
        /* Arming covers only later completions, so the caller polls once more before any sleep. */
        int status = ibv_req_notify_cq(link->cq, 0);
        link->armed = true;
        return status == 0 || FAIL_ERRNO(error, status, "arm the completion queue");
    }
    int64_t now = clock_now();
    if (!*since)
        *since = now;
    if (!link->channel && now - *since < PURE_SPIN)
        return true;
    /* The other side, or a software driver, may need this very core. */
    if (!link->channel)
        sched_yield();
    return look_around(link, *since + link->side->watch.timeout, error);
}

static bool poll_batch(struct link *link, struct error *error)
{
    int64_t since = 0;
    for (unsigned polls = 1;; polls++) {
        int count = ibv_poll_cq(link->cq, POLL_BATCH, link->polled);
        if (count < 0)
            return FAIL(error, "the completion queue cannot be polled");
        if (count > 0) {
            link->polled_count = count;
            link->polled_taken = 0;
            return true;
        }
        if ((link->channel || polls % POLLS_PER_LOOK == 0) && !idle(link, &since, error))
            return false;
    }
}

bool link_wait(struct link *link, struct completion *completion, struct error *error)
{
    if (link->polled_taken == link->polled_count && !poll_batch(link, error))
        return false;
    return check_completion(link, &link->polled[link->polled_taken++], completion, error) &&
           watch_beat(&link->side->watch, error);
}
