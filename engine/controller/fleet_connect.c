#include "controller/fleet_connect.h"

#include "control/protocol.h"
#include "controller/launcher.h"
#include "controller/remote.h"

/* A last resort: a name lookup, a connection and a handshake each have a shorter one. A login has
 * its own. */
#define WELCOME_TIMEOUT (150 * SECOND)

enum {
    MOST_LOGINS = 32,
    /* sshd's MaxStartups drops connections at random once 10 are logging in, as at a jump host. */
    MOST_GENTLE_LOGINS = 8
};

static bool is_awaited(const struct remote *remote)
{
    return remote->state == REMOTE_QUEUED ||
           (remote->state == REMOTE_CONNECTING &&
            (remote->logging_in || clock_now() - remote->started_at < WELCOME_TIMEOUT));
}

static void connect_queued(struct fleet *fleet, int most_logins)
{
    size_t next = 0;
    for (struct remote *remote = fleet->remotes; remote < fleet->remotes + fleet->count; remote++) {
        while (!fleet->interruptions && is_awaited(remote)) {
            for (; next < fleet->count && (int)fleet->logins < most_logins; next++)
                if (fleet->remotes[next].state == REMOTE_QUEUED)
                    launcher_start(&fleet->remotes[next]);
            fleet_step(fleet);
        }
        if (remote->state == REMOTE_QUEUED || remote->state == REMOTE_CONNECTING)
            remote_give_up(remote, fleet->interruptions
                                       ? "the run was interrupted"
                                       : "it did not answer the controller in time");
    }
}

static size_t count_with(const struct fleet *fleet, enum cause cause)
{
    size_t count = 0;
    for (size_t i = 0; i < fleet->count; i++)
        count += fleet->hosts[i].problem.cause == cause;
    return count;
}

static bool is_busy_or_absent(const struct remote *remote)
{
    enum cause cause = remote->host->problem.cause;
    return cause == CAUSE_AGENT_BUSY || cause == CAUSE_AGENT_UNREACHABLE;
}

static bool was_released(const struct remote *remote)
{
    return remote->state == REMOTE_CLOSED && host_is_reached(remote->host);
}

static bool was_dropped(const struct remote *remote)
{
    return remote->target->launcher == LAUNCH_SSH && remote->login_dropped &&
           remote->host->problem.cause == CAUSE_AGENT_UNREACHABLE;
}

static void queue_again(struct fleet *fleet, bool (*chosen)(const struct remote *))
{
    for (struct remote *remote = fleet->remotes; remote < fleet->remotes + fleet->count; remote++) {
        struct host *host = remote->host;
        if (!chosen(remote))
            continue;
        host_clear(host);
        host->name = xstrdup(remote->target->name);
        remote->state = REMOTE_QUEUED;
    }
}

static void connect_with_retry(struct fleet *fleet)
{
    connect_queued(fleet, MOST_LOGINS);
    if (fleet->count > MOST_GENTLE_LOGINS && !fleet->interruptions) {
        queue_again(fleet, was_dropped);
        connect_queued(fleet, MOST_GENTLE_LOGINS);
    }
}

static void connect_again(struct fleet *fleet, bool (*chosen)(const struct remote *))
{
    queue_again(fleet, chosen);
    connect_with_retry(fleet);
}

/* While one host is busy, the others are released: two runs that each held some hosts would wait
 * for each other. The pause has jitter, so that the two do not collide again. */
void fleet_connect_all(struct fleet *fleet)
{
    int64_t deadline = clock_now() + fleet->config.wait;
    connect_with_retry(fleet);
    for (bool first = true; !fleet->interruptions && clock_now() < deadline; first = false) {
        size_t busy = count_with(fleet, CAUSE_AGENT_BUSY),
               absent = count_with(fleet, CAUSE_AGENT_UNREACHABLE);
        if (busy + absent == 0)
            break;
        if (first)
            fleet->config.waiting(fleet->config.wait, busy, absent);
        if (busy)
            remotes_release(fleet);
        int64_t again = clock_now() + SECOND + clock_now() % MILLISECOND * 1000;
        while (!fleet->interruptions && clock_now() < again)
            fleet_step(fleet);
        connect_again(fleet, is_busy_or_absent);
        if (!count_with(fleet, CAUSE_AGENT_BUSY))
            connect_again(fleet, was_released);
    }
    connect_again(fleet, was_released);
}
