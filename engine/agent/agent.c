#include "agent/agent.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/queue.h>

#include "agent/nursery.h"
#include "control/channel.h"
#include "control/listener.h"
#include "control/protocol.h"

/* Past this many connections that have not shown the key, the oldest makes room. */
enum {
    MOST_STRANGERS = 128
};
/* How long an agent for one run waits for it. */
enum {
    ONCE_SECONDS = 120
};

struct visitor {
    TAILQ_ENTRY(visitor) others;
    struct agent *agent;
    char *peer;
    struct channel *controller;
    struct channel *session; /* NULL until its first message, which proves the key */
};

struct agent {
    struct event_base *loop;
    struct tls *tls;
    struct nursery nursery;
    TAILQ_HEAD(, visitor) visitors;
    bool once;
    struct event *forgotten; /* ends it if no controller comes */
    struct error *error;
};

static void dismiss(struct visitor *visitor, const char *why)
{
    complain("%s %s: %s", visitor->session ? "the run ended for" : "turned away", visitor->peer,
             why);
    if (visitor->session && visitor->agent->once)
        event_base_loopbreak(visitor->agent->loop);
    TAILQ_REMOVE(&visitor->agent->visitors, visitor, others);
    channel_free(visitor->controller);
    channel_free(visitor->session);
    free(visitor->peer);
    free(visitor);
}

static void on_closed(void *context, const char *why)
{
    dismiss(context, why);
}

static void from_session(void *context, const cJSON *message)
{
    channel_forward(((struct visitor *)context)->controller, message);
}

static void from_controller(void *context, const cJSON *message)
{
    static const struct channel_handler handler = {from_session, on_closed, .heartbeats = true};
    struct visitor *visitor = context;
    struct agent *agent = visitor->agent;
    if (!visitor->session) {
        struct error error;
        int fd = nursery_start_session(&agent->nursery, &error);
        if (fd < 0) {
            dismiss(visitor, error.message);
            return;
        }
        complain("serving %s", visitor->peer);
        event_del(agent->forgotten);
        visitor->session = channel_new(agent->loop, fd, NULL, &handler, visitor);
    }
    channel_forward(visitor->session, message);
}

static void make_room(struct agent *agent)
{
    struct visitor *visitor, *oldest = NULL;
    int strangers = 0;
    TAILQ_FOREACH (visitor, &agent->visitors, others)
        if (!visitor->session && strangers++ == 0)
            oldest = visitor;
    if (strangers >= MOST_STRANGERS)
        dismiss(oldest, "too many connections are waiting");
}

static void on_accepted(void *context, int fd, const char *peer)
{
    static const struct channel_handler handler = {from_controller, on_closed, .heartbeats = true};
    struct agent *agent = context;
    make_room(agent);
    struct visitor *visitor = xcalloc(1, sizeof(*visitor));
    visitor->agent = agent;
    visitor->peer = xstrdup(peer);
    visitor->controller = channel_new(agent->loop, fd, agent->tls, &handler, visitor);
    TAILQ_INSERT_TAIL(&agent->visitors, visitor, others);
}

static void on_end(evutil_socket_t fd, short what, void *context)
{
    (void)fd;
    struct agent *agent = context;
    if (what & EV_READ)
        error_set(agent->error, CAUSE_UNKNOWN, "the process that starts sessions has died");
    event_base_loopbreak(agent->loop);
}

static void serve(struct agent *agent, const struct listener *listener)
{
    struct event *endings[] = {
        must(evsignal_new(agent->loop, SIGINT, on_end, agent)),
        must(evsignal_new(agent->loop, SIGTERM, on_end, agent)),
        must(event_new(agent->loop, agent->nursery.fd, EV_READ, on_end, agent)),
    };
    for (size_t i = 0; i < LENGTH(endings); i++)
        event_add(endings[i], NULL);
    agent->forgotten = must(evtimer_new(agent->loop, on_end, agent));
    if (agent->once) {
        event_add(agent->forgotten, &(struct timeval){.tv_sec = ONCE_SECONDS});
        printf(AGENT_READY "%s\n", strrchr(listener_name(listener), ':') + 1);
    } else {
        printf("fabcheck agent: listening on %s\n", listener_name(listener));
    }
    fflush(stdout);

    event_base_dispatch(agent->loop);
    for (struct visitor *visitor = TAILQ_FIRST(&agent->visitors), *next; visitor; visitor = next) {
        next = TAILQ_NEXT(visitor, others);
        dismiss(visitor, "the agent is stopping");
    }
    for (size_t i = 0; i < LENGTH(endings); i++)
        event_free(endings[i]);
    event_free(agent->forgotten);
}

bool agent_serve(const struct tcp_address *address, const char *key_path, bool once,
                 struct error *error)
{
    struct agent agent = {.once = once, .error = error};
    TAILQ_INIT(&agent.visitors);
    error->cause = CAUSE_NONE;
    /* Before the key is read, so that no session or worker has ever had it in memory. */
    if (!nursery_open(&agent.nursery, error))
        return false;

    agent.loop = must(event_base_new());
    agent.tls = tls_new(TLS_SERVER, key_path, error);
    struct listener *listener =
        agent.tls ? listener_new(agent.loop, address, on_accepted, &agent, error) : NULL;
    if (listener) {
        error->cause = CAUSE_NONE;
        serve(&agent, listener);
    }
    listener_free(listener);
    channel_free_loop(agent.loop);
    tls_free(agent.tls);
    nursery_close(&agent.nursery);
    return error->cause == CAUSE_NONE;
}
