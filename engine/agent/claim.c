#include "agent/claim.h"

#include <errno.h>
#include <sched.h>
#include <stddef.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "control/frame.h"
#include "control/protocol.h"

#define NAME "\0fabcheck-rdma-ports"
static const struct sockaddr_un address = {.sun_family = AF_UNIX, .sun_path = NAME};
static const socklen_t address_length = offsetof(struct sockaddr_un, sun_path) + sizeof(NAME) - 1;

enum {
    ATTEMPTS = 100
};

struct claim {
    int fd;
    struct event *asked;
    cJSON *holder;
};

static void on_asked(evutil_socket_t fd, short what, void *context)
{
    (void)what;
    const struct claim *claim = context;
    int asker = accept4(fd, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (asker < 0)
        return;
    frame_send(asker, cJSON_Duplicate(claim->holder, true), &(struct error){0});
    close(asker);
}

static cJSON *ask_holder(struct error *error)
{
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    cJSON *holder = NULL;
    error->cause = CAUSE_UNKNOWN;
    if (connect(fd, (const struct sockaddr *)&address, address_length) == 0)
        holder = frame_receive(fd, clock_now() + GRACE, error);
    close(fd);
    return holder;
}

static bool bind_or_find_holder(struct claim *claim, struct event_base *loop, struct error *error)
{
    /* If the name is taken but nobody answers, its holder is between bind() and listen(), or is
     * exiting. */
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        if (bind(claim->fd, (const struct sockaddr *)&address, address_length) == 0 &&
            listen(claim->fd, SOMAXCONN) == 0) {
            claim->asked =
                or_abort(event_new(loop, claim->fd, EV_READ | EV_PERSIST, on_asked, claim));
            event_add(claim->asked, NULL);
            return true;
        }
        if (errno != EADDRINUSE)
            return FAIL_AS(error, CAUSE_AGENT_UNREACHABLE, "cannot claim the RDMA ports: %s",
                           strerror(errno));
        cJSON *holder = ask_holder(error);
        if (holder) {
            bool ours = json_is(holder, "run", json_text(claim->holder, "run"));
            error_set(error, CAUSE_AGENT_BUSY,
                      "its RDMA ports are busy with the run of %.200s, since %.40s",
                      json_text(holder, "owner"), json_text(holder, "since"));
            cJSON_Delete(holder);
            return ours;
        }
        if (error->cause == CAUSE_TIMEOUT)
            break;
        sched_yield();
    }
    return FAIL_AS(error, CAUSE_AGENT_BUSY,
                   "its RDMA ports are held by a run that does not say whose it is");
}

struct claim *claim_take(struct event_base *loop, const char *run, const char *owner,
                         struct error *error)
{
    struct claim *claim = xcalloc(1, sizeof(*claim));
    claim->holder = message_new("holder");
    json_put_text(claim->holder, "run", run);
    json_put_text(claim->holder, "owner", owner);
    json_put_text(claim->holder, "since", clock_timestamp().text);
    claim->fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (bind_or_find_holder(claim, loop, error))
        return claim;
    claim_release(claim);
    return NULL;
}

void claim_release(struct claim *claim)
{
    if (!claim)
        return;
    if (claim->asked)
        event_free(claim->asked);
    if (claim->fd >= 0)
        close(claim->fd);
    cJSON_Delete(claim->holder);
    free(claim);
}
