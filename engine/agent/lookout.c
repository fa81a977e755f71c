#include "agent/lookout.h"

#include <signal.h>
#include <string.h>
#include <sys/queue.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/process.h"
#include "control/channel.h"
#include "rdma/device.h"

#define PATIENCE (2 * SECOND)

struct lookout {
    LIST_ENTRY(lookout) others;
    struct route route;
    struct channel *channel;
    struct event *deadline;
    lookout_answer *answer; /* NULL once called */
    void *context;
};

struct lookouts {
    struct event_base *loop;
    LIST_HEAD(, lookout) all;
};

static _Noreturn void look(const struct route *route, int fd)
{
    struct error error;
    if (!device_check_route(route, &error) && error.cause == CAUSE_PORT_DOWN) {
        cJSON *failed = message_new("failed");
        json_put_error(failed, &error);
        frame_send(fd, failed, &error);
    }
    _exit(0);
}

static void answer_once(struct lookout *lookout, const struct error *down)
{
    lookout_answer *answer = lookout->answer;
    lookout->answer = NULL;
    if (answer)
        answer(lookout->context, down);
}

static void on_message(void *context, const cJSON *message)
{
    struct error down;
    json_error(message, &down);
    answer_once(context, &down);
}

static void on_deadline(evutil_socket_t fd, short what, void *context)
{
    (void)fd, (void)what;
    answer_once(context, NULL);
}

static void on_closed(void *context, const char *why)
{
    (void)why;
    struct lookout *lookout = context;
    answer_once(lookout, NULL);
    LIST_REMOVE(lookout, others);
    channel_free(lookout->channel);
    event_free(lookout->deadline);
    free(lookout);
}

bool lookouts_ask(struct lookouts *lookouts, const struct route *route, lookout_answer *answer,
                  void *context)
{
    static const struct channel_handler handler = {on_message, on_closed, .heartbeats = false};
    struct lookout *lookout;
    LIST_FOREACH (lookout, &lookouts->all, others)
        if (strcmp(lookout->route.device, route->device) == 0 &&
            !evtimer_pending(lookout->deadline, NULL))
            return false;

    int fd;
    pid_t pid = process_fork_linked("fabcheck-look", SIGKILL, &fd, &(struct error){0});
    if (pid < 0)
        return false;
    if (pid == 0)
        look(route, fd);

    struct timeval patience = clock_timeval(PATIENCE);
    lookout = xcalloc(1, sizeof(*lookout));
    *lookout = (struct lookout){
        .route = *route,
        .channel = channel_new(lookouts->loop, fd, NULL, &handler, lookout),
        .deadline = must(evtimer_new(lookouts->loop, on_deadline, lookout)),
        .answer = answer,
        .context = context,
    };
    evtimer_add(lookout->deadline, &patience);
    LIST_INSERT_HEAD(&lookouts->all, lookout, others);
    return true;
}

struct lookouts *lookouts_new(struct event_base *loop)
{
    struct lookouts *lookouts = xcalloc(1, sizeof(*lookouts));
    lookouts->loop = loop;
    return lookouts;
}
