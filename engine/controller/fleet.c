#include "controller/fleet.h"

#include <errno.h>
#include <pwd.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#include "agent/session.h"
#include "base/process.h"
#include "control/protocol.h"

/* A name lookup, a connection to each address and a handshake have deadlines of their own. */
#define WELCOME_PATIENCE (90 * SECOND)

struct remote {
    struct fleet *fleet;
    struct host *host;
    struct tls *tls;
    const cJSON *hello; /* until the fleet is open */
    char place[300];
    enum {
        GREETING,
        SERVING,
        GONE
    } state;
    struct dial *dial;
    struct channel *channel;
    pid_t session; /* of a local host */
};

static void disconnect(struct remote *remote)
{
    remote->state = GONE;
    dial_free(remote->dial);
    channel_free(remote->channel);
    remote->dial = NULL;
    remote->channel = NULL;
    if (remote->session > 0) {
        kill(remote->session, SIGKILL);
        waitpid(remote->session, NULL, WNOHANG);
        remote->session = 0;
    }
}

static void on_closed(void *context, const char *why)
{
    struct remote *remote = context;
    bool served = remote->state == SERVING;
    struct error error;
    error_set(&error, served ? CAUSE_AGENT_LOST : CAUSE_AGENT_UNREACHABLE, "%s the agent%s: %s",
              served ? "lost" : "cannot reach", remote->place, why);
    trouble_set(&remote->host->trouble, &error);
    disconnect(remote);
    const struct fleet_listener *listener = &remote->fleet->listener;
    if (listener->lost)
        listener->lost(listener->context, remote->host);
}

static void on_message(void *context, const cJSON *message)
{
    struct remote *remote = context;
    const struct fleet_listener *listener = &remote->fleet->listener;
    if (remote->state == SERVING) {
        if (listener->message)
            listener->message(listener->context, remote->host, message);
    } else if (json_is(message, "type", "welcome")) {
        host_from_json(remote->host, json_get(message, "host"));
        remote->state = SERVING;
    } else {
        struct error refusal;
        json_error(message, &refusal);
        if (refusal.cause != CAUSE_AGENT_BUSY)
            refusal.cause = CAUSE_AGENT_UNREACHABLE;
        trouble_set(&remote->host->trouble, &refusal);
        disconnect(remote);
    }
}

static void on_connected(void *context, int fd, const char *why)
{
    static const struct channel_handler handler = {on_message, on_closed, .heartbeats = true};
    struct remote *remote = context;
    if (fd < 0) {
        on_closed(remote, why);
        return;
    }
    struct sockaddr_storage peer = {0};
    getpeername(fd, (struct sockaddr *)&peer, &(socklen_t){sizeof(peer)});
    remote->host->dialled =
        remote->tls ? address_from_socket((struct sockaddr *)&peer) : address_parse("127.0.0.1");
    remote->channel = channel_new(remote->fleet->loop, fd, remote->tls, &handler, remote);
    channel_forward(remote->channel, remote->hello);
}

static void launch_local(struct remote *remote)
{
    struct error error;
    int ends[2];
    if (!process_socket_pair(ends, &error)) {
        on_closed(remote, error.message);
        return;
    }
    remote->session = session_fork(ends[1]);
    close(ends[1]);
    on_connected(remote, ends[0], NULL);
}

static void launch_tcp(struct remote *remote, const struct tcp_address *address, struct tls *tls)
{
    snprintf(remote->place, sizeof(remote->place), " at %s port %d", address->host, address->port);
    remote->tls = tls;
    remote->dial = dial_start(remote->fleet->loop, address, on_connected, remote);
}

static cJSON *hello_new(bool claim)
{
    struct utsname system;
    uname(&system);
    const struct passwd *user = getpwuid(geteuid());
    char *owner =
        xasprintf("%s@%s (process %d)", user ? user->pw_name : "a user", system.nodename, getpid());
    char *run = xasprintf("%s %lld", owner, (long long)clock_now());
    cJSON *hello = message_new("hello");
    json_put_int(hello, "protocol", PROTOCOL_VERSION);
    json_put_text(hello, "owner", owner);
    json_put_text(hello, "run", run);
    json_put_flag(hello, "claim", claim);
    free(run);
    free(owner);
    return hello;
}

static void on_wake(evutil_socket_t fd, short what, void *context)
{
    (void)fd;
    if (what & EV_SIGNAL)
        ((struct fleet *)context)->interruptions++;
}

static void listen_for_signals(struct fleet *fleet)
{
    static const int numbers[LENGTH(fleet->signals)] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < LENGTH(numbers); i++) {
        struct sigaction inherited;
        sigaction(numbers[i], NULL, &inherited);
        fleet->signals[i] = must(evsignal_new(fleet->loop, numbers[i], on_wake, fleet));
        /* Under nohup, a hang-up must not end the night's run. */
        if (numbers[i] != SIGHUP || inherited.sa_handler != SIG_IGN)
            event_add(fleet->signals[i], NULL);
    }
    fleet->tick = must(event_new(fleet->loop, -1, EV_PERSIST, on_wake, fleet));
    event_add(fleet->tick, &(struct timeval){.tv_usec = 500000});
}

static void raise_descriptor_limit(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

struct fleet *fleet_open(const struct target *targets, size_t count, struct tls *tls, bool claim)
{
    struct fleet *fleet = xcalloc(1, sizeof(*fleet));
    fleet->count = count;
    fleet->hosts = xcalloc(count, sizeof(*fleet->hosts));
    fleet->remotes = xcalloc(count, sizeof(*fleet->remotes));
    fleet->loop = must(event_base_new());
    raise_descriptor_limit();

    cJSON *hello = hello_new(claim);
    for (size_t i = 0; i < count; i++) {
        struct remote *remote = &fleet->remotes[i];
        *remote = (struct remote){.fleet = fleet, .host = &fleet->hosts[i], .hello = hello};
        remote->host->name = xstrdup(targets[i].name);
        if (targets[i].launcher == LAUNCH_LOCAL)
            launch_local(remote);
        else
            launch_tcp(remote, &targets[i].address, tls);
    }
    /* After the fork of a local session: libevent's signal handling belongs to one loop. */
    listen_for_signals(fleet);

    int64_t deadline = clock_now() + WELCOME_PATIENCE;
    for (struct remote *remote = fleet->remotes; remote < fleet->remotes + count; remote++) {
        while (remote->state == GREETING && !fleet->interruptions && clock_now() < deadline)
            fleet_step(fleet);
        if (remote->state == GREETING)
            on_closed(remote,
                      fleet->interruptions ? "the run was interrupted" : "it did not say hello");
    }
    cJSON_Delete(hello);
    return fleet;
}

void fleet_send(struct fleet *fleet, const struct host *host, cJSON *message)
{
    struct channel *channel = fleet->remotes[host - fleet->hosts].channel;
    if (channel)
        channel_forward(channel, message);
    cJSON_Delete(message);
}

void fleet_step(struct fleet *fleet)
{
    event_base_loop(fleet->loop, EVLOOP_ONCE);
}

void fleet_catch_up(struct fleet *fleet)
{
    event_base_loop(fleet->loop, EVLOOP_NONBLOCK);
}

void fleet_drop(struct fleet *fleet, const struct host *host, const char *why)
{
    struct remote *remote = &fleet->remotes[host - fleet->hosts];
    if (remote->state != GONE)
        on_closed(remote, why);
}

void fleet_close(struct fleet *fleet)
{
    if (!fleet)
        return;
    fleet->listener = (struct fleet_listener){0};
    for (size_t i = 0; i < fleet->count; i++)
        fleet_send(fleet, &fleet->hosts[i], message_new("bye"));
    /* An agent closes once its ports are free, so a run that starts right after finds them so. */
    int64_t deadline = clock_now() + GRACE;
    for (size_t i = 0; i < fleet->count; i++) {
        while (fleet->remotes[i].state != GONE && fleet->interruptions < 2 &&
               clock_now() < deadline)
            fleet_step(fleet);
        disconnect(&fleet->remotes[i]);
        host_clear(&fleet->hosts[i]);
    }
    for (size_t i = 0; i < LENGTH(fleet->signals); i++)
        event_free(fleet->signals[i]);
    event_free(fleet->tick);
    channel_free_loop(fleet->loop);
    free(fleet->remotes);
    free(fleet->hosts);
    free(fleet);
}
