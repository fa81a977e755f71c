#include "agent/subnet_helper.h"

#include <signal.h>
#include <unistd.h>

#include "base/process.h"
#include "control/protocol.h"
#include "subnet/answer.h"

struct subnet_helper {
    struct channel *controller, *channel;
    struct event *deadline;
    int64_t number; /* of the question */
    pid_t pid;
};

/* Takes the reply. */
static void finish(struct subnet_helper *helper, cJSON *reply)
{
    json_put_int(reply, "question", helper->number);
    channel_send(helper->controller, reply);
    if (helper->channel) {
        channel_free(helper->channel);
        event_free(helper->deadline);
    }
    free(helper);
}

static void fail(struct subnet_helper *helper, enum cause cause, const char *why)
{
    struct error error;
    cJSON *reply = message_new("subnet");
    error_set(&error, cause, "the process that asks the subnet %s", why);
    error_advise(&error, "See whether ibnetdiscover works on that host.");
    json_put_error(reply, &error);
    finish(helper, reply);
}

static void on_message(void *context, const cJSON *message)
{
    finish(context, cJSON_Duplicate(message, true));
}

static void on_closed(void *context, const char *why)
{
    (void)why;
    fail(context, CAUSE_WORKER_CRASHED, "ended without an answer");
}

/* Its socket is still open, so it has not ended, and the number is still its own. */
static void on_deadline(evutil_socket_t fd, short what, void *context)
{
    (void)fd, (void)what;
    struct subnet_helper *helper = context;
    kill(helper->pid, SIGKILL);
    fail(helper, CAUSE_WORKER_STUCK, "did not finish in time");
}

static int64_t timeout_of(const cJSON *question)
{
    return subnet_timeout(json_is(question, "what", "ports"));
}

void subnet_helper_start(struct event_base *loop, struct channel *controller, const cJSON *question)
{
    static const struct channel_handler handler = {on_message, on_closed, .heartbeats = false};
    struct subnet_helper *helper = xcalloc(1, sizeof(*helper));
    int fd;
    *helper = (struct subnet_helper){
        controller, .number = json_int(question, "question", -1),
        .pid = process_fork_linked("fabcheck-mad", SIGKILL, &fd, &(struct error){0})};
    if (helper->pid < 0) {
        fail(helper, CAUSE_WORKER_CRASHED, "could not be started");
        return;
    }
    if (helper->pid == 0) {
        dup2(fd, STDIN_FILENO);
        process_silence(STDOUT_FILENO);
        process_silence(STDERR_FILENO);
        process_exec((const char *[]){"/proc/self/exe", SUBNET_HELPER_COMMAND, NULL});
    }
    struct timeval timeout = clock_timeval(timeout_of(question));
    helper->channel = channel_new(loop, fd, NULL, &handler, helper);
    helper->deadline = or_abort(evtimer_new(loop, on_deadline, helper));
    evtimer_add(helper->deadline, &timeout);
    channel_forward(helper->channel, question);
}

int subnet_helper_serve(void)
{
    struct error error;
    cJSON *question = frame_receive(STDIN_FILENO, clock_now() + GRACE, &error);
    if (!question)
        return EXIT_FAILURE;
    cJSON *reply = message_new("subnet");
    /* What was read by half of the time is better than no answer. */
    subnet_answer(question, clock_now() + timeout_of(question) / 2, reply);
    cJSON_Delete(question);
    if (frame_send(STDIN_FILENO, reply, &error))
        return EXIT_SUCCESS;
    reply = message_new("subnet");
    error_advise(&error,
                 "The subnet is too large to be sent. Use the saved output of ibnetdiscover.");
    json_put_error(reply, &error);
    return frame_send(STDIN_FILENO, reply, &error) ? EXIT_SUCCESS : EXIT_FAILURE;
}
