#include "stock/udpong_server.h"

#include <endian.h>
#include <inttypes.h>
#include <string.h>

#include "base/clock.h"
#include "rdma/sock_open.h"
#include "rdma/sock_rdma_switch.h"
#include "rdma/sock_transfer.h"
#include "stock/udpong_protocol.h"
#include "traffic/loss.h"

#define SILENCE (2 * SECOND)
/* The client repeats a request every millisecond, and a second answer would make it repeat an old
 * one. So a repeat is answered only after this long, when the first answer may be lost. */
#define ANSWER_AGAIN (100 * MILLISECOND)

struct udpong_server {
    struct sock sock;
    uint64_t last, before_last; /* the last two requests, to tell repeats */
    int64_t answered_at;
    int64_t count, lost; /* datagrams of the current test; lost in all tests */
    bool ended;
    uint8_t datagram[65536];
};

static bool check_count(struct udpong_server *server, struct error *error)
{
    const struct worker_job *job = server->sock.side->job;
    int64_t expected = job->stock.total, lost = expected - server->count;
    if (!expected || !server->ended)
        return true;
    server->lost += lost;
    metrics_set(&server->sock.side->outcome->metrics, METRIC_LOST, lost < 0 ? 0 : server->lost);
    const struct loss_counts counts = {expected, server->count, .all_sent = true};
    if (lost >= 0 && !loss_is_over_limit(&counts, params_allowed_loss(&job->params, expected)))
        return true;
    error_set(error, lost < 0 ? CAUSE_PEER_MISMATCH : CAUSE_PACKET_LOSS,
              "%" PRId64 " datagrams arrived, and the count is %" PRId64, server->count, expected);
    if (lost > 0)
        error_advise(error,
                     "Check that the client has that count. Without echo it has no flow control "
                     "and may overrun this side; with -T e, or fabcheck as the client, it cannot.");
    return false;
}

static bool take_datagram(struct udpong_server *server, size_t length, struct error *error)
{
    struct traffic_counts *counts = &server->sock.side->outcome->counts;
    struct udpong_control header = {0};
    memcpy(&header, server->datagram, sizeof(header));
    if (length < UDPONG_CONTROL || header.operation > OP_END)
        return FAIL_AS(error, CAUSE_PEER_MISMATCH, "a datagram of %zu bytes is not udpong's",
                       length);
    bool counted = header.operation == OP_DATA || header.operation == OP_ECHO;
    uint64_t request =
        (uint64_t)(counted ? header.value : 0) << 16 | header.number << 8 | header.operation;
    bool repeat =
        header.operation != OP_DATA && (request == server->last || request == server->before_last);
    if (repeat && (request != server->last || clock_now() - server->answered_at < ANSWER_AGAIN))
        return true;
    if (!repeat && header.operation == OP_START) {
        if (!check_count(server, error))
            return false;
        server->count = 0;
    }
    const struct side *side = server->sock.side;
    if (counted && side->job->stock.size_given && (int64_t)length != side_param(side, PARAM_SIZE))
        return FAIL_AS(error, CAUSE_PEER_MISMATCH, "expected %" PRId64 " bytes and got %zu",
                       side_param(side, PARAM_SIZE), length);
    if (!repeat && counted) {
        server->count++;
        traffic_counts_receive(counts, 1, length);
        counts->sent += header.operation == OP_ECHO;
    }
    server->ended = header.operation == OP_END;
    if (header.operation == OP_DATA)
        return true;
    if (server->ended) {
        header.value = htobe32((uint32_t)server->count);
        memcpy(server->datagram, &header, sizeof(header));
    }
    server->before_last = repeat ? server->before_last : server->last;
    server->last = request;
    server->answered_at = clock_now();
    return sock_send(&server->sock, server->datagram, length, error);
}

static bool serve(struct udpong_server *server, struct error *error)
{
    metrics_set(&server->sock.side->outcome->metrics, METRIC_LOST, UNSET);
    /* The client's first login was used up in finding the client. This answers it, which also makes
     * librdmacm create both address handles. */
    struct udpong_control login = {.operation = OP_LOGIN};
    server->answered_at = clock_now();
    if (!sock_send(&server->sock, &login, sizeof(login), error) ||
        !sock_switch_to_rdma(&server->sock, NULL, 0, error))
        return false;
    for (size_t length;;) {
        if (!sock_receive_datagram(&server->sock, server->datagram, sizeof(server->datagram),
                                   server->ended ? SILENCE : FULL_TIMEOUT, &length, error)) {
            /* The client has exited after its last test, and a late answer has found its socket
             * closed. */
            if (server->ended && error->cause == CAUSE_PEER_LOST)
                return check_count(server, error);
            error_note_wait(error, "datagram %" PRId64 " or the end", server->count + 1);
            return false;
        }
        if (length == SOCK_NOTHING)
            return check_count(server, error);
        if (!take_datagram(server, length, error))
            return false;
    }
}

static bool run(struct traffic_context *context, struct error *error)
{
    struct udpong_server *server = xcalloc(1, sizeof(*server));
    bool ok =
        sock_open(&server->sock, context->side, &context->spec.shape, context->qps, false, error) &&
        serve(server, error);
    sock_abandon(&server->sock);
    free(server);
    return ok;
}

const struct traffic udpong_server_traffic = {run, .measures = MEASURES_BOTH};
