/* The stock client never says that it is done, and a sweep has many tests. So it is done when it
 * has ended one and stays silent. */
#include <endian.h>
#include <inttypes.h>
#include <string.h>

#include "base/clock.h"
#include "traffic/udpong.h"

#define SILENCE (2 * SECOND)
/* The client repeats itself every millisecond, and a second answer would have it repeat an old
 * request. So a repeat is answered only if the first answer may be lost. */
#define ANSWER_AGAIN (100 * MILLISECOND)

struct service {
    struct sock *sock;
    uint64_t last, before_last; /* requests */
    int64_t answered_at;
    int64_t count, lost; /* of this test; of all */
    bool ended;
    uint8_t datagram[65536];
};

static bool check_count(struct service *service, struct error *error)
{
    const struct worker_job *job = service->sock->side->job;
    int64_t expected = job->stock.total, lost = expected - service->count;
    if (!expected || !service->ended)
        return true;
    service->lost += lost;
    metrics_set(&service->sock->side->outcome->metrics, METRIC_LOST, lost < 0 ? 0 : service->lost);
    if (lost >= 0 && lost <= params_allowed_loss(&job->params, expected))
        return true;
    error_set(error, lost < 0 ? CAUSE_PEER_MISMATCH : CAUSE_PACKET_LOSS,
              "%" PRId64 " datagrams arrived, and the count is %" PRId64, service->count, expected);
    if (lost > 0)
        error_advise(error,
                     "Check that the client has that count. Without echo it has no flow control "
                     "and may overrun this side; with -T e, or fabcheck as the client, it cannot.");
    return false;
}

static bool take(struct service *service, size_t length, struct error *error)
{
    struct traffic_counts *counts = &service->sock->side->outcome->counts;
    struct udpong_control head = {0};
    memcpy(&head, service->datagram, sizeof(head));
    if (length < UDPONG_CONTROL || head.operation > OP_END)
        return FAIL_AS(error, CAUSE_PEER_MISMATCH, "a datagram of %zu bytes is not udpong's",
                       length);
    bool counted = head.operation == OP_DATA || head.operation == OP_ECHO;
    uint64_t request =
        (uint64_t)(counted ? head.value : 0) << 16 | head.number << 8 | head.operation;
    bool repeat =
        head.operation != OP_DATA && (request == service->last || request == service->before_last);
    if (repeat && (request != service->last || clock_now() - service->answered_at < ANSWER_AGAIN))
        return true;
    if (!repeat && head.operation == OP_START) {
        if (!check_count(service, error))
            return false;
        service->count = 0;
    }
    const struct side *side = service->sock->side;
    if (counted && side->job->stock.size_given && (int64_t)length != side_param(side, PARAM_SIZE))
        return FAIL_AS(error, CAUSE_PEER_MISMATCH, "expected %" PRId64 " bytes and got %zu",
                       side_param(side, PARAM_SIZE), length);
    if (!repeat && counted) {
        service->count++;
        traffic_counts_receive(counts, 1, length);
        counts->sent += head.operation == OP_ECHO;
    }
    service->ended = head.operation == OP_END;
    if (head.operation == OP_DATA)
        return true;
    if (service->ended) {
        head.value = htobe32((uint32_t)service->count);
        memcpy(service->datagram, &head, sizeof(head));
    }
    service->before_last = repeat ? service->before_last : service->last;
    service->last = request;
    service->answered_at = clock_now();
    return sock_send(service->sock, service->datagram, length, error);
}

static bool serve(struct service *service, struct error *error)
{
    /* The first login was spent on finding the client, and its answer makes both address handles.
     */
    struct udpong_control login = {.operation = OP_LOGIN};
    service->answered_at = clock_now();
    if (!sock_send(service->sock, &login, sizeof(login), error) ||
        !sock_switch_to_rdma(service->sock, NULL, 0, error))
        return false;
    for (size_t length;;) {
        if (!sock_receive_datagram(service->sock, service->datagram, sizeof(service->datagram),
                                   service->ended ? SILENCE : FULL_TIMEOUT, &length, error)) {
            /* A late answer has found its socket closed. */
            if (service->ended && error->cause == CAUSE_PEER_LOST)
                return check_count(service, error);
            error_note_wait(error, "datagram %" PRId64 " or the end", service->count + 1);
            return false;
        }
        if (length == SOCK_NOTHING)
            return check_count(service, error);
        if (!take(service, length, error))
            return false;
    }
}

bool udpong_serve(struct sock *sock, struct error *error)
{
    struct service *service = xcalloc(1, sizeof(*service));
    service->sock = sock;
    metrics_set(&sock->side->outcome->metrics, METRIC_LOST, UNSET);
    bool ok = serve(service, error);
    free(service);
    return ok;
}
