/* The channels to the hosts, from their hello to their goodbye. */
#include <pwd.h>
#include <signal.h>
#include <string.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#include "control/protocol.h"
#include "controller/fleet_private.h"

/* A login gets until `deadline` to end by itself. */
static void disconnect(struct remote *remote, int64_t deadline)
{
    remote->state = GONE;
    remote->fleet->logins -= remote->logging_in;
    remote->logging_in = false;
    dial_free(remote->dial);
    channel_free(remote->channel);
    login_free(remote->login, deadline);
    remote->dial = NULL;
    remote->channel = NULL;
    remote->login = NULL;
    if (remote->session > 0) {
        kill(remote->session, SIGKILL);
        waitpid(remote->session, NULL, WNOHANG);
        remote->session = 0;
    }
}

void remote_fail(struct remote *remote, const struct error *error)
{
    stored_error_set(&remote->host->problem, error);
    disconnect(remote, 0);
    const struct fleet_listener *listener = &remote->fleet->listener;
    if (listener->lost)
        listener->lost(listener->context, remote->host);
}

void remote_give_up(struct remote *remote, const char *why)
{
    bool served = remote->state == SERVING;
    struct error error;
    error_set(&error, served ? CAUSE_AGENT_LOST : CAUSE_AGENT_UNREACHABLE, "%s the agent%s: %s",
              served ? "lost" : "cannot reach", remote->address_text, why);
    if (!served && remote->target->launcher == LAUNCH_SSH)
        error_advise(&error, "Check that 'ssh -o BatchMode=yes HOST true' works: that takes a key "
                             "without a prompt, and the host's key in known_hosts.");
    else if (!served && remote->target->launcher == LAUNCH_SLURM)
        error_advise(
            &error,
            "Check the node with sinfo, and that this host can open TCP connections to it.");
    remote_fail(remote, &error);
}

static void on_closed(void *context, const char *why)
{
    struct remote *remote = context;
    /* After a goodbye, it is no trouble. */
    if (remote->state == GONE) {
        channel_free(remote->channel);
        remote->channel = NULL;
    } else {
        remote_give_up(remote, why);
    }
}

static void on_message(void *context, const cJSON *message)
{
    struct remote *remote = context;
    const struct fleet_listener *listener = &remote->fleet->listener;
    if (remote->state == SERVING) {
        if (listener->message)
            listener->message(listener->context, remote->host, message);
    } else if (remote->state == GREETING && json_is(message, "type", "welcome")) {
        host_from_json(remote->host, json_get(message, "host"));
        remote->state = SERVING;
    } else if (remote->state == GREETING) {
        struct error refusal;
        json_error(message, &refusal);
        if (refusal.cause != CAUSE_AGENT_BUSY && refusal.cause != CAUSE_AGENT_INCOMPATIBLE)
            refusal.cause = CAUSE_AGENT_UNREACHABLE;
        remote_fail(remote, &refusal);
    }
}

void remote_greet(struct remote *remote, int fd, struct tls *tls)
{
    static const struct channel_handler handler = {on_message, on_closed, .heartbeats = true};
    remote->channel = channel_new(remote->fleet->loop, fd, tls, &handler, remote);
    channel_forward(remote->channel, remote->fleet->hello);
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
        fleet->signals[i] = or_abort(evsignal_new(fleet->loop, numbers[i], on_wake, fleet));
        /* Under nohup, a hang-up must not end the night's run. */
        if (numbers[i] != SIGHUP || inherited.sa_handler != SIG_IGN)
            event_add(fleet->signals[i], NULL);
    }
    fleet->tick = or_abort(event_new(fleet->loop, -1, EV_PERSIST, on_wake, fleet));
    event_add(fleet->tick, &(struct timeval){.tv_usec = 500000});
}

struct fleet *fleet_open(const struct fleet_config *config)
{
    struct fleet *fleet = xcalloc(1, sizeof(*fleet));
    fleet->config = *config;
    fleet->count = config->count;
    fleet->hosts = xcalloc(fleet->count, sizeof(*fleet->hosts));
    fleet->remotes = xcalloc(fleet->count, sizeof(*fleet->remotes));
    fleet->loop = or_abort(event_base_new());
    fleet->hello = hello_new(config->claim);
    for (size_t i = 0; i < fleet->count; i++) {
        const struct target *target = &config->targets[i];
        fleet->hosts[i] =
            (struct host){xstrdup(target->name), .excluded = target->launcher == LAUNCH_NONE};
        fleet->remotes[i] = (struct remote){fleet, &fleet->hosts[i], target,
                                            .state = fleet->hosts[i].excluded ? GONE : QUEUED};
    }
    fleet_start_local(fleet);
    /* After the fork of a local session: libevent's signal handling belongs to one loop. */
    listen_for_signals(fleet);
    fleet_connect_all(fleet);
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
        remote_give_up(remote, why);
}

void fleet_release(struct fleet *fleet)
{
    for (size_t i = 0; i < fleet->count; i++) {
        fleet_send(fleet, &fleet->hosts[i], message_new("bye"));
        fleet->remotes[i].state = GONE;
    }
    /* An agent closes once its ports are free, so a run that starts right after finds them so. */
    int64_t deadline = clock_now() + GRACE;
    for (size_t i = 0; i < fleet->count; i++)
        while (fleet->remotes[i].channel && fleet->interruptions < 2 && clock_now() < deadline)
            fleet_step(fleet);
    for (size_t i = 0; i < fleet->count; i++)
        disconnect(&fleet->remotes[i], fleet->interruptions < 2 ? deadline : 0);
}

void fleet_close(struct fleet *fleet)
{
    if (!fleet)
        return;
    fleet->listener = (struct fleet_listener){0};
    fleet_release(fleet);
    for (size_t i = 0; i < fleet->count; i++)
        host_clear(&fleet->hosts[i]);
    cJSON_Delete(fleet->hello);
    for (size_t i = 0; i < LENGTH(fleet->signals); i++)
        event_free(fleet->signals[i]);
    event_free(fleet->tick);
    channel_free_loop(fleet->loop);
    free(fleet->remotes);
    free(fleet->hosts);
    free(fleet);
}
