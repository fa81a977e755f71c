/* Getting a channel to each host's session: the launchers, and --wait. */
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "agent/session.h"
#include "base/process.h"
#include "control/protocol.h"
#include "controller/fleet_private.h"

/* A login, a name lookup, a connection to each address and a handshake have deadlines of their own.
 */
#define WELCOME_TIMEOUT (150 * SECOND)
enum {
    MOST_LOGINS = 32,
    /* sshd's MaxStartups drops connections at random once 10 are logging in, as at a jump host. */
    MOST_GENTLE_LOGINS = 8,
    SPARE_DESCRIPTORS = 32
};

bool fleet_afford(const struct target *targets, size_t count, struct error *error)
{
    static const rlim_t each[] = {[LAUNCH_TCP] = 1,
                                  [LAUNCH_LOCAL] = 1,
                                  [LAUNCH_SSH] = 2,
                                  [LAUNCH_SLURM] = 3,
                                  [LAUNCH_NONE] = 0};
    rlim_t needed = SPARE_DESCRIPTORS;
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    for (size_t i = 0; i < count; i++)
        needed += each[targets[i].launcher];
    getrlimit(RLIMIT_NOFILE, &limit);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
    return needed <= limit.rlim_max ||
           FAIL(error,
                "%zu hosts take %ju open files, and the hard limit is %ju; raise 'ulimit -Hn'",
                count, (uintmax_t)needed, (uintmax_t)limit.rlim_max);
}

static void on_dialled(void *context, int fd, const char *why)
{
    struct remote *remote = context;
    if (fd < 0) {
        remote_give_up(remote, why);
        return;
    }
    struct sockaddr_storage peer = {0};
    getpeername(fd, (struct sockaddr *)&peer, &(socklen_t){sizeof(peer)});
    remote->host->dialled = address_from_socket((struct sockaddr *)&peer);
    remote_greet(remote, fd, remote->fleet->config.tls);
}

static void dial(struct remote *remote, int port)
{
    struct tcp_address address = remote->target->address;
    address.port = port;
    snprintf(remote->address_text, sizeof(remote->address_text), " at %s port %d", address.host,
             port);
    remote->dial = dial_start(remote->fleet->loop, &address, on_dialled, remote);
}

static void on_logged_in(void *context, const char *ready_word, const struct error *failure)
{
    struct remote *remote = context;
    remote->logging_in = false;
    remote->fleet->logins--;
    if (failure && failure->cause == CAUSE_AGENT_UNREACHABLE) {
        remote_give_up(remote, failure->message);
    } else if (failure) {
        remote_fail(remote, failure);
    } else if (remote->target->launcher == LAUNCH_SLURM) {
        dial(remote, (uint16_t)strtol(ready_word, NULL, 10));
    } else {
        remote->host->dialled = address_parse(ready_word);
        remote_greet(remote, login_take_socket(remote->login), NULL);
    }
}

static void log_in(struct remote *remote)
{
    struct fleet *fleet = remote->fleet;
    const struct target *target = remote->target;
    const struct login_config config = {fleet->loop, fleet->config.agent_path, on_logged_in,
                                        remote};
    bool by_ssh = target->launcher == LAUNCH_SSH;
    snprintf(remote->address_text, sizeof(remote->address_text), " through %s",
             by_ssh ? "ssh" : "srun");
    remote->logging_in = true;
    fleet->logins++;
    remote->login = by_ssh ? login_by_ssh(&config, &target->address)
                           : login_by_srun(&config, target->name, fleet->config.key);
}

static void start_local(struct remote *remote)
{
    struct error error;
    int ends[2];
    if (!process_socket_pair(ends, &error)) {
        remote_give_up(remote, error.message);
        return;
    }
    remote->session = session_fork(ends[1], true);
    close(ends[1]);
    remote->host->dialled = address_parse("127.0.0.1");
    remote_greet(remote, ends[0], NULL);
}

static void start(struct remote *remote)
{
    remote->state = GREETING;
    remote->started_at = clock_now();
    if (remote->target->launcher == LAUNCH_LOCAL)
        start_local(remote);
    else if (remote->target->launcher == LAUNCH_TCP)
        dial(remote, remote->target->address.port);
    else
        log_in(remote);
}

void fleet_start_local(struct fleet *fleet)
{
    for (struct remote *remote = fleet->remotes; remote < fleet->remotes + fleet->count; remote++)
        if (remote->state == QUEUED && remote->target->launcher == LAUNCH_LOCAL)
            start(remote);
}

static void greet_the_queued(struct fleet *fleet, int most_logins)
{
    size_t next = 0;
    for (struct remote *remote = fleet->remotes; remote < fleet->remotes + fleet->count; remote++) {
        while (!fleet->interruptions &&
               (remote->state == QUEUED || (remote->state == GREETING &&
                                            clock_now() - remote->started_at < WELCOME_TIMEOUT))) {
            for (; next < fleet->count && (int)fleet->logins < most_logins; next++)
                if (fleet->remotes[next].state == QUEUED)
                    start(&fleet->remotes[next]);
            fleet_step(fleet);
        }
        if (remote->state == QUEUED || remote->state == GREETING)
            remote_give_up(remote, fleet->interruptions ? "the run was interrupted"
                                                        : "it did not say hello");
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

static bool was_let_go(const struct remote *remote)
{
    return remote->state == GONE && host_is_reached(remote->host);
}

static bool was_dropped(const struct remote *remote)
{
    const struct stored_error *problem = &remote->host->problem;
    return remote->target->launcher == LAUNCH_SSH && problem->cause == CAUSE_AGENT_UNREACHABLE &&
           (strstr(problem->message, "Connection closed by") ||
            strstr(problem->message, "Connection reset by"));
}

static void queue_again(struct fleet *fleet, bool (*chosen)(const struct remote *))
{
    for (struct remote *remote = fleet->remotes; remote < fleet->remotes + fleet->count; remote++) {
        struct host *host = remote->host;
        if (!chosen(remote))
            continue;
        host_clear(host);
        host->name = xstrdup(remote->target->name);
        remote->state = QUEUED;
    }
}

static void greet(struct fleet *fleet)
{
    greet_the_queued(fleet, MOST_LOGINS);
    if (fleet->count > MOST_GENTLE_LOGINS && !fleet->interruptions) {
        queue_again(fleet, was_dropped);
        greet_the_queued(fleet, MOST_GENTLE_LOGINS);
    }
}

static void greet_again(struct fleet *fleet, bool (*chosen)(const struct remote *))
{
    queue_again(fleet, chosen);
    greet(fleet);
}

/* While one host is busy, the others are let go: two runs that each held some would wait for each
 * other. The pause varies, so that they do not meet again. */
void fleet_connect_all(struct fleet *fleet)
{
    int64_t deadline = clock_now() + fleet->config.wait;
    greet(fleet);
    for (bool first = true; !fleet->interruptions && clock_now() < deadline; first = false) {
        size_t busy = count_with(fleet, CAUSE_AGENT_BUSY),
               absent = count_with(fleet, CAUSE_AGENT_UNREACHABLE);
        if (busy + absent == 0)
            break;
        if (first)
            print_error("waiting up to %s for the hosts: %zu busy, %zu not reached",
                        units_duration(fleet->config.wait).text, busy, absent);
        if (busy)
            fleet_release(fleet);
        int64_t again = clock_now() + SECOND + clock_now() % MILLISECOND * 1000;
        while (!fleet->interruptions && clock_now() < again)
            fleet_step(fleet);
        greet_again(fleet, is_busy_or_absent);
        if (!count_with(fleet, CAUSE_AGENT_BUSY))
            greet_again(fleet, was_let_go);
    }
    greet_again(fleet, was_let_go);
}
