/* Waiting for a link's completions, and for the events that mean none will come. */
#include <errno.h>
#include <inttypes.h>
#include <sched.h>
#include <sys/param.h>

#include "base/clock.h"
#include "rdma/qp_set_state.h"

/* A polling wait reads the clock once in this many empty polls, and makes no system call until it
 * has been idle for this long: far longer than a round trip on an adapter. */
enum {
    POLLS_PER_CLOCK_READ = 64
};
#define PURE_SPIN MILLISECOND
/* Soft-RoCE's own work may be waiting for this core. */
#define SOFT_ROCE_SPIN (20 * MICROSECOND)
/* Longer than a quarter of a window takes at an adapter's rate. */
#define BRIEF_SPIN (200 * MICROSECOND)
/* A stock program hangs up as soon as it is done, maybe before our last completions are in. */
#define AFTER_DISCONNECT (250 * MILLISECOND)
/* From the loss of a dying program's memory to its hang-up. */
#define DYING_PEER_WAIT (2 * SECOND)

static bool check_device_event(const struct qp_set *qps, const struct ibv_async_event *event,
                               struct error *error)
{
    switch (event->event_type) {
    case IBV_EVENT_PORT_ERR:
        return event->element.port_num != qps->side->job->route.port ||
               FAIL_AS(error, CAUSE_PORT_DOWN, "the port went down");
    case IBV_EVENT_DEVICE_FATAL:
    case IBV_EVENT_CQ_ERR:
    case IBV_EVENT_SRQ_ERR:
    case IBV_EVENT_QP_FATAL:
    case IBV_EVENT_QP_REQ_ERR:
    case IBV_EVENT_QP_ACCESS_ERR:
        return FAIL(error, "the device reported '%s'", ibv_event_type_str(event->event_type));
    default:
        return true;
    }
}

static bool check_device_events(struct qp_set *qps, struct error *error)
{
    bool ok = true;
    for (struct ibv_async_event event; ok && ibv_get_async_event(qps->context, &event) == 0;) {
        ok = check_device_event(qps, &event, error);
        ibv_ack_async_event(&event);
    }
    return ok;
}

static void note_disconnect(struct qp_set *qps)
{
    if (!qps->first_disconnect_at)
        qps->first_disconnect_at = clock_now();
}

bool qp_set_check_events(struct qp_set *qps, struct error *error)
{
    if (!check_device_events(qps, error))
        return false;
    for (struct rdma_cm_event *event;
         qps->cm_channel && rdma_get_cm_event(qps->cm_channel, &event) == 0;) {
        enum rdma_cm_event_type type = event->event;
        struct rdma_cm_id *id = event->id;
        rdma_ack_cm_event(event);
        if (type == RDMA_CM_EVENT_CONNECT_REQUEST) {
            if (!cm_reject(qps, id, error))
                return false;
        } else if (type == RDMA_CM_EVENT_DISCONNECTED && side_peer(qps->side)->unsupervised) {
            qps->disconnects++;
            note_disconnect(qps);
        } else if (type != RDMA_CM_EVENT_ADDR_CHANGE && type != RDMA_CM_EVENT_TIMEWAIT_EXIT) {
            return FAIL(error, "rdma_cm reported %s", rdma_event_str(type));
        }
    }
    return true;
}

/* As the driver told them, else as they were asked for. */
static void explain_retries(const struct side *side, struct error *error)
{
    int64_t retries = reading_or(side->outcome->applied.of[APPLIED_RETRY_COUNT],
                                 side_param(side, PARAM_RETRY_COUNT));
    int64_t exponent = reading_or(side->outcome->applied.of[APPLIED_ACK_TIMEOUT],
                                  side_param(side, PARAM_ACK_TIMEOUT));
    error_append(error, " after %" PRId64 " %s", retries, retries == 1 ? "retry" : "retries");
    if (exponent > 0)
        error_append(error, ", with an ACK timeout of %s (4.096 us x 2^%" PRId64 ")",
                     units_duration(param_ack_time(exponent)).text, exponent);
    else
        error_append(error, ", with an ACK timeout that the driver does not tell");
    side->outcome->symptom = SYMPTOM_BROKEN;
}

/* A program that dies may lose its memory before its connections. It then refuses a request of a
 * length, or to an address, that has been right so far. */
static bool may_be_dying(const struct side *side, enum ibv_wc_status status)
{
    const struct traffic_counts *counts = &side->outcome->counts;
    if (status == IBV_WC_REM_INV_REQ_ERR || status == IBV_WC_REM_OP_ERR)
        return counts->sent + counts->received > 0;
    return status == IBV_WC_REM_ACCESS_ERR && counts->sent > 0;
}

static bool disconnects_within(struct qp_set *qps, int64_t timeout)
{
    if (!qps->cm_channel)
        return false;
    const struct watchdog *watchdog = &qps->side->watchdog;
    int64_t deadline = clock_now() + MIN(timeout, watchdog->timeout);
    struct pollfd fd = {.fd = qps->cm_channel->fd, .events = POLLIN};
    for (struct error lesser; qp_set_check_events(qps, &lesser) && !qps->disconnects;)
        if (!watchdog_poll(watchdog, &fd, 1, deadline, true, &lesser))
            break;
    return qps->disconnects > 0;
}

static enum cause cause_of(const struct qp_set *qps, enum ibv_wc_status status, bool arrival)
{
    /* Soft-RoCE calls a message that is too long an operation error. */
    bool too_long = arrival ? status == IBV_WC_LOC_LEN_ERR || status == IBV_WC_LOC_QP_OP_ERR
                            : status == IBV_WC_REM_INV_REQ_ERR || status == IBV_WC_REM_OP_ERR;
    if (side_peer(qps->side)->has_own_options && (too_long || status == IBV_WC_RNR_RETRY_EXC_ERR))
        return CAUSE_PEER_MISMATCH;
    return status == IBV_WC_RNR_RETRY_EXC_ERR ? CAUSE_RECEIVER_NOT_READY : CAUSE_UNKNOWN;
}

static bool explain_status(struct qp_set *qps, const struct ibv_wc *wc, bool arrival,
                           struct error *error)
{
    /* What became of the port says more than the request that it took with it. */
    if (!qp_set_check_port(qps, error))
        return false;
    if (!check_device_events(qps, error) &&
        (error->cause == CAUSE_PORT_DOWN || wc->status == IBV_WC_WR_FLUSH_ERR))
        return false;
    /* A receive fails by this side's own fault, and a hang-up then only follows from that. */
    bool by_peer = !arrival && side_peer(qps->side)->unsupervised,
         dying = by_peer && may_be_dying(qps->side, wc->status);
    enum cause cause = dying ? CAUSE_UNKNOWN : cause_of(qps, wc->status, arrival);
    if (by_peer && cause == CAUSE_UNKNOWN &&
        disconnects_within(qps, dying ? DYING_PEER_WAIT : NO_TIMEOUT))
        return FAIL_AS(error, CAUSE_PEER_LOST,
                       "the other side disconnected, and a send failed with '%s'",
                       ibv_wc_status_str(wc->status));
    error_set(error, cause, "a %s failed with '%s' (status %d, vendor error %#x)",
              arrival ? "receive" : "send", ibv_wc_status_str(wc->status), wc->status,
              wc->vendor_err);
    if (wc->status == IBV_WC_RETRY_EXC_ERR)
        explain_retries(qps->side, error);
    return false;
}

static uint32_t take_batch(struct qp_set *qps, const struct ibv_wc *first)
{
    const struct ibv_wc *next = first + 1, *end = qps->polled + qps->polled_count;
    for (uint64_t id = first->wr_id + 1;
         next < end && next->wr_id == id && next->status == IBV_WC_SUCCESS &&
         next->byte_len == first->byte_len;
         id++)
        next++;
    qps->polled_taken = (int)(next - qps->polled);
    return (uint32_t)(next - first - 1);
}

static bool take_completion(struct qp_set *qps, struct completion *completion, struct error *error)
{
    struct ibv_wc *wc = &qps->polled[qps->polled_taken++];
    bool arrival = wc->wr_id >> 63;
    *completion = (struct completion){
        .kind = arrival ? COMPLETED_ARRIVAL : COMPLETED_REQUEST,
        .connection = (uint32_t)(wc->wr_id >> 32) & INT32_MAX,
        .slot = (uint32_t)wc->wr_id,
    };
    /* On iWARP the other side's hang-up flushes the spare receives. */
    if (wc->status == IBV_WC_WR_FLUSH_ERR && arrival && side_peer(qps->side)->unsupervised &&
        qps->context->device->transport_type == IBV_TRANSPORT_IWARP) {
        note_disconnect(qps);
        completion->kind = COMPLETED_NOTHING;
        return true;
    }
    if (wc->status != IBV_WC_SUCCESS)
        return explain_status(qps, wc, arrival, error);
    if (completion->connection >= qps->layout.connections)
        return FAIL(error, "the device completed a request that was never posted");
    if (arrival && qps->spec.batches_arrivals && !shape_is_lossy(&qps->spec.shape))
        completion->extra = take_batch(qps, wc);
    return !arrival || qp_set_identify_arrival(qps, wc, completion, error);
}

/* Looks at everything but the completion queue; with `sleep`, waits until something happens. */
static bool poll_descriptors(struct qp_set *qps, int64_t deadline, bool sleep, struct error *error)
{
    struct pollfd fds[] = {
        {.fd = qps->channel ? qps->channel->fd : -1, .events = POLLIN},
        {.fd = qps->context->async_fd, .events = POLLIN},
        {.fd = qps->cm_channel ? qps->cm_channel->fd : -1, .events = POLLIN},
    };
    /* The caller decides what the deadline means. */
    if (!watchdog_poll(&qps->side->watchdog, fds, LENGTH(fds), deadline, sleep, error))
        return error->cause == CAUSE_TIMEOUT;
    if ((fds[0].revents | fds[1].revents | fds[2].revents) & ~POLLIN)
        return FAIL_AS(error, CAUSE_NO_DEVICE, "the device was removed");

    struct ibv_cq *cq;
    void *cq_context;
    if (fds[0].revents && ibv_get_cq_event(qps->channel, &cq, &cq_context) == 0) {
        ibv_ack_cq_events(cq, 1);
        qps->armed = false;
    }
    return !(fds[1].revents || fds[2].revents) || qp_set_check_events(qps, error);
}

struct wait {
    int64_t timeout;
    int64_t since;                /* when it was first found idle, or 0 */
    const volatile uint8_t *byte; /* may be NULL */
    uint8_t before;
    bool over; /* the time is up: the next poll is the last */
};

/* What a wait does after a poll that brought nothing of its own; `empty` if nothing at all. */
static bool idle(struct qp_set *qps, struct wait *wait, bool empty, struct error *error)
{
    int64_t now = clock_now();
    if (!wait->since)
        wait->since = now;
    if (qps->spec.spins_first && now - wait->since < BRIEF_SPIN) {
        wait->over = now - wait->since >= wait->timeout;
        return true;
    }
    if (qps->channel && !qps->armed) {
        /* Arming covers only later completions, so the caller polls once more before any sleep. */
        int status = ibv_req_notify_cq(qps->cq, 0);
        qps->armed = true;
        return status == 0 || FAIL_ERRNO(error, status, "arm the completion queue");
    }
    int64_t deadline = wait->since + MIN(wait->timeout, qps->side->watchdog.timeout);
    if (qps->first_disconnect_at)
        deadline = MIN(deadline, MAX(qps->first_disconnect_at, wait->since) + AFTER_DISCONNECT);
    wait->over = now >= deadline;
    if (!qps->channel && now - wait->since < (qps->soft_roce ? SOFT_ROCE_SPIN : PURE_SPIN))
        return true;
    /* The other side, or a software driver, may need this very core. */
    if (!qps->channel)
        sched_yield();
    return poll_descriptors(qps, deadline, qps->channel && empty, error);
}

static bool poll_batch(struct qp_set *qps, struct error *error)
{
    qps->polled_taken = 0;
    qps->polled_count = ibv_poll_cq(qps->cq, POLL_BATCH, qps->polled);
    return qps->polled_count >= 0 || FAIL(error, "the completion queue cannot be polled");
}

static bool await(struct qp_set *qps, struct wait wait, struct completion *completion,
                  struct error *error)
{
    completion->kind = COMPLETED_NOTHING;
    for (unsigned polls = 1;; polls++) {
        if (wait.byte && *wait.byte != wait.before) {
            atomic_thread_fence(memory_order_acquire);
            return watchdog_note_progress(&qps->side->watchdog, error);
        }
        if (qps->polled_taken == qps->polled_count && !poll_batch(qps, error))
            return false;
        bool empty = qps->polled_count == 0;
        while (qps->polled_taken < qps->polled_count) {
            if (!take_completion(qps, completion, error))
                return false;
            if (completion->kind != COMPLETED_NOTHING)
                return watchdog_note_progress(&qps->side->watchdog, error);
        }
        if (wait.over && wait.timeout == FULL_TIMEOUT && qps->first_disconnect_at)
            return FAIL_AS(error, CAUSE_PEER_LOST, "the other side disconnected");
        if (wait.over)
            return wait.timeout != FULL_TIMEOUT ||
                   (qp_set_check_port(qps, error) && watchdog_expired(&qps->side->watchdog, error));
        if ((qps->channel || polls % POLLS_PER_CLOCK_READ == 0) && !idle(qps, &wait, empty, error))
            return false;
    }
}

bool qp_set_wait(struct qp_set *qps, int64_t timeout, struct completion *completion,
                 struct error *error)
{
    return await(qps, (struct wait){timeout, .over = timeout == NO_TIMEOUT}, completion, error);
}

bool qp_set_wait_for_write(struct qp_set *qps, const volatile uint8_t *byte, uint8_t before,
                           struct completion *completion, struct error *error)
{
    return await(qps, (struct wait){FULL_TIMEOUT, .byte = byte, .before = before}, completion,
                 error);
}
