#include <endian.h>
#include <string.h>

#include "base/clock.h"
#include "traffic/udpong.h"

#define ASK_AGAIN (200 * MILLISECOND)

bool udpong_take_reply(struct udpong_server *server, const uint8_t *datagram, size_t length)
{
    if (length != UDPONG_CONTROL || *datagram == OP_ECHO)
        return false;
    memcpy(&server->reply, datagram, length);
    return true;
}

static bool ask(struct udpong_server *server, enum udpong_operation operation, const char *what,
                struct error *error)
{
    const struct watchdog *watchdog = &server->side->watchdog;
    struct udpong_control *request = &server->request;
    request->operation = (uint8_t)operation;
    request->number++;
    for (int64_t deadline = watchdog_deadline(watchdog), due = 0;
         server->reply.operation != operation || server->reply.number != request->number;) {
        int64_t now = clock_now();
        bool ok = (now < deadline || watchdog_expired(watchdog, error)) &&
                  (now < due || sock_send(server->sock, request, sizeof(*request), error)) &&
                  server->receive(server->context, ASK_AGAIN, error);
        if (!ok) {
            error_note_wait(error, "%s", what);
            return false;
        }
        due = now < due ? due : now + ASK_AGAIN;
    }
    return true;
}

static cJSON *gather(struct peers *peers, const char *step, cJSON *mine, struct error *error)
{
    struct udpong_server *server = (struct udpong_server *)peers;
    if (strcmp(step, STEP_COUNTS) != 0)
        return side_gather(server->side, step, mine, error);
    if (!ask(server, OP_END, "the server's count", error)) {
        cJSON_Delete(mine);
        return NULL;
    }
    cJSON *both = cJSON_CreateArray(), *theirs = json_push(both, cJSON_CreateObject());
    json_put_int(theirs, "received", be32toh(server->reply.value));
    json_put_int(theirs, "sent", server->echoes ? be32toh(server->reply.value) : 0);
    json_push(both, mine);
    return both;
}

bool udpong_log_in(struct udpong_server *server, struct error *error)
{
    server->peers.gather = gather;
    bool met = sock_switch_to_rdma(server->sock, &server->request, sizeof(server->request), error);
    if (!met || !ask(server, OP_LOGIN, "the answer to the login", error)) {
        /* An rsocket that has its address handle has heard from the server. */
        if (!(met && server->sock->rdma) &&
            (error->cause == CAUSE_TIMEOUT || error->cause == CAUSE_PEER_LOST))
            error->cause = CAUSE_PEER_ABSENT;
        return false;
    }
    server->request.id = server->reply.id;
    return ask(server, OP_START, "the answer to the start", error);
}
