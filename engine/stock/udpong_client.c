#include "stock/udpong_client.h"

#include <endian.h>
#include <inttypes.h>
#include <string.h>

#include "base/clock.h"
#include "rdma/sock_rdma_switch.h"
#include "rdma/sock_transfer.h"
#include "stock/udpong_protocol.h"
#include "traffic/datagrams.h"
#include "traffic/loss_tracker.h"

#define ASK_AGAIN (200 * MILLISECOND)

_Static_assert((int)UDPONG_HEADER <= (int)LARGEST_DATAGRAM_HEADER,
               "the loop has room for the header");

struct udpong_client {
    struct datagram_loop loop; /* first, so that a pointer to it is one to the client */
    /* The loop's side is the worker's, but with peers that can ask the server for its count. */
    struct side side;
    struct peers peers;
    const struct side *worker_side;
    struct udpong_control request, reply;
    struct step_value counts[ENDS];
};

static bool take_reply(struct datagram_loop *loop, size_t length)
{
    if (length != UDPONG_CONTROL || *loop->sink == OP_ECHO)
        return false;
    memcpy(&((struct udpong_client *)loop)->reply, loop->sink, length);
    return true;
}

/* Repeats a request until the server has answered it. */
static bool ask(struct udpong_client *client, enum udpong_operation operation, const char *what,
                struct error *error)
{
    const struct watchdog *watchdog = &client->side.watchdog;
    struct udpong_control *request = &client->request;
    request->operation = (uint8_t)operation;
    request->number++;
    for (int64_t deadline = watchdog_deadline(watchdog), due = 0;
         client->reply.operation != operation || client->reply.number != request->number;) {
        int64_t now = clock_now();
        bool ok = (now < deadline || watchdog_expired(watchdog, error)) &&
                  (now < due || sock_send(&client->loop.sock, request, sizeof(*request), error)) &&
                  datagram_loop_receive(&client->loop, ASK_AGAIN, &(bool){false}, error);
        if (!ok) {
            error_note_wait(error, "%s", what);
            return false;
        }
        due = now < due ? due : now + ASK_AGAIN;
    }
    return true;
}

static const struct step_value *gather(struct peers *peers, const char *step,
                                       const struct step_value *mine, struct error *error)
{
    struct udpong_client *client =
        (struct udpong_client *)((char *)peers - offsetof(struct udpong_client, peers));
    if (mine->kind != VALUE_COUNTS)
        return side_gather(client->worker_side, step, mine, error);
    if (!ask(client, OP_END, "the server's count", error))
        return NULL;
    int64_t received = be32toh(client->reply.value);
    client->counts[SIDE_SERVER] =
        (struct step_value){VALUE_COUNTS, .counts = {client->loop.echo ? received : 0, received}};
    client->counts[SIDE_CLIENT] = *mine;
    return client->counts;
}

static bool log_in(struct udpong_client *client, struct error *error)
{
    struct datagram_loop *loop = &client->loop;
    bool switched =
        sock_switch_to_rdma(&loop->sock, &client->request, sizeof(client->request), error);
    if (!switched || !ask(client, OP_LOGIN, "the answer to the login", error)) {
        /* An rsocket that has the server's address handle has heard from it, so it is not absent.
         */
        if (!(switched && loop->sock.rdma) &&
            (error->cause == CAUSE_TIMEOUT || error->cause == CAUSE_PEER_LOST))
            error->cause = CAUSE_PEER_ABSENT;
        return false;
    }
    client->request.id = client->reply.id;
    if (!ask(client, OP_START, "the answer to the start", error))
        return false;
    loop->header[0] = loop->echo ? OP_ECHO : OP_DATA;
    loop->header[1] = client->request.id;
    return true;
}

/* The controller has no report from the server, so only this side can judge the loss. */
static bool check_loss(const struct loss_tracker *tracker, struct error *error)
{
    const struct params *params = &tracker->side->job->params;
    int64_t allowed = params_allowed_loss(params, shape_deliveries(tracker->shape, params));
    if (tracker->lost < 0)
        return FAIL_AS(error, CAUSE_DATA_CORRUPTION,
                       "the server counted more datagrams than were sent");
    metrics_set(&tracker->side->outcome->metrics, METRIC_LOST, tracker->lost);
    const struct loss_counts counts = {tracker->lost + tracker->received, tracker->received,
                                       .all_sent = true};
    return (!loss_is_over_limit(&counts, allowed) && tracker->received > 0) ||
           FAIL_AS(error, CAUSE_PACKET_LOSS,
                   "%" PRId64 " of %" PRId64 " datagrams were lost; max_loss allows %" PRId64,
                   tracker->lost, counts.due, allowed);
}

static bool run_open_loop(struct udpong_client *client, const struct shape *shape,
                          struct error *error)
{
    struct datagram_loop *loop = &client->loop;
    client->worker_side = loop->side;
    client->peers = (struct peers){gather, .traits = *side_peer(loop->side)};
    client->side = *loop->side;
    client->side.peers = &client->peers;
    loop->side = &client->side;
    loop->header_size = UDPONG_HEADER;
    loop->take_reply = take_reply;
    loop->without_credits = !loop->echo;
    loop->incoming.key = loop->outgoing.key;
    if (!log_in(client, error))
        return false;
    struct loss_tracker tracker = loss_tracker_new(loop->side, shape);
    return datagram_loop_run(loop, &tracker, error) && check_loss(&tracker, error) &&
           datagram_loop_finish(loop, &tracker, error);
}

static bool run(struct traffic_context *context, struct error *error)
{
    struct udpong_client *client = xcalloc(1, sizeof(*client));
    bool ok = datagram_loop_open(&client->loop, context, error) &&
              run_open_loop(client, &context->spec.shape, error);
    sock_abandon(&client->loop.sock);
    free(client);
    return ok;
}

const struct traffic udpong_client_traffic = {run, .measures = MEASURES_BOTH};
