/* fabcheck-sim: the product's own main(), with a simulated world behind the calls that reach other
 * hosts. The linker's --wrap sends those calls here. */
#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "cli/commands.h"
#include "control/dial.h"
#include "control/protocol.h"
#include "sim/agent.h"
#include "sim/clock.h"
#include "sim/truth.h"
#include "sim/world_file.h"

#define CONNECT_TIMEOUT (5 * SECOND)

int __real_main(int argc, char **argv);
int __wrap_main(int argc, char **argv);
__typeof__(dial_start) __wrap_dial_start;
__typeof__(dial_free) __wrap_dial_free;
__typeof__(channel_new) __wrap_channel_new, __real_channel_new;
pid_t __wrap_fork(void);

/* The wrapped calls have no argument that could carry these. */
static struct sim_world world;
static struct sim_fabric fabric = {.network = {.world = &world}};

struct dial {
    struct sim_host *host; /* NULL if the world has none of that name */
    int failure;           /* an errno, or 0 */
    struct event *timer;
    dial_done *done;
    void *context;
};

static void on_dialled(evutil_socket_t fd, short what, void *context)
{
    (void)fd, (void)what;
    struct dial *dial = context;
    int ends[2];
    if (!dial->host) {
        dial->done(dial->context, -1, "the world has no host of that name");
    } else if (dial->failure || socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0) {
        dial->done(dial->context, -1, strerror(dial->failure ? dial->failure : errno));
    } else {
        sim_agent_serve(&fabric, dial->host, event_get_base(dial->timer), ends[1]);
        dial->done(dial->context, ends[0], NULL);
    }
}

struct dial *__wrap_dial_start(struct event_base *loop, const struct tcp_address *address,
                               dial_done *done, void *context)
{
    struct dial *dial = xcalloc(1, sizeof(*dial));
    *dial = (struct dial){sim_world_find_host(&world, address->host), 0,
                          or_abort(evtimer_new(loop, on_dialled, dial)), done, context};
    if (dial->host && sim_agent_suffers(&world, dial->host, SIM_AGENT_SILENT))
        dial->failure = ETIMEDOUT;
    else if (dial->host && sim_agent_suffers(&world, dial->host, SIM_AGENT_KILLED))
        dial->failure = ECONNREFUSED;
    sim_timer_set(dial->timer, sim_now() + (dial->failure == ETIMEDOUT ? CONNECT_TIMEOUT : 0));
    return dial;
}

void __wrap_dial_free(struct dial *dial)
{
    if (dial)
        event_free(dial->timer);
    free(dial);
}

/* The frames are the real ones, but TLS would only cost time. */
struct channel *__wrap_channel_new(struct event_base *loop, int fd, struct tls *tls,
                                   const struct channel_handler *handler, void *context)
{
    (void)tls;
    return __real_channel_new(loop, fd, NULL, handler, context);
}

/* A real process could not keep up with the simulated clock. */
pid_t __wrap_fork(void)
{
    fputs(
        "fabcheck-sim: it starts no process; name the world's hosts with --hosts or --inventory\n",
        stderr);
    _exit(EXIT_USAGE);
}

int __wrap_main(int argc, char **argv)
{
    const char *truth = argc > 2 && strcmp(argv[1], "--truth") == 0 ? argv[2] : NULL;
    int first = truth ? 3 : 1;
    if (argc < first + 2) {
        fputs("usage: fabcheck-sim [--truth FILE] WORLD COMMAND [ARGUMENTS]\n", stderr);
        return EXIT_USAGE;
    }
    int status = EXIT_USAGE;
    struct error error;
    if (sim_world_read(&world, argv[first])) {
        status = __real_main(argc - first, argv + first);
        if (truth && !sim_truth_write(&world, truth, &error)) {
            fprintf(stderr, "fabcheck-sim: %s\n", error.message);
            status = EXIT_USAGE;
        }
    }
    free(fabric.groups);
    sim_world_clear(&world);
    return status;
}
