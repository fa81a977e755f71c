/* The guest's side of `fabcheck lab exec`: runs each command that it is sent, and relays its
 * streams. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/queue.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/process.h"
#include "control/listener.h"
#include "lab/exec.h"
#include "lab/exec_stream.h"

struct command {
    LIST_ENTRY(command) others;
    struct server *server;
    struct channel *channel;
    pid_t pid;                    /* 0 before it starts, -1 after it ends */
    struct event *pipes[STREAMS]; /* NULL once closed */
    uint8_t *input;
    size_t input_size, input_written;
};

struct server {
    struct event_base *loop;
    struct tls *tls;
    LIST_HEAD(, command) commands;
};

static void close_pipe(struct command *command, int stream)
{
    if (!command->pipes[stream])
        return;
    int fd = event_get_fd(command->pipes[stream]);
    event_free(command->pipes[stream]);
    close(fd);
    command->pipes[stream] = NULL;
}

static void on_room_for_input(evutil_socket_t fd, short what, void *context)
{
    (void)what;
    struct command *command = context;
    ssize_t written = write(fd, command->input + command->input_written,
                            command->input_size - command->input_written);
    if (command->input_size == 0 || (written < 0 && errno != EAGAIN)) {
        close_pipe(command, STDIN_FILENO);
        return;
    }
    command->input_written += written > 0 ? written : 0;
    if (command->input_written < command->input_size)
        event_add(command->pipes[STDIN_FILENO], NULL);
    else
        stream_ask_for_more(command->channel, STDIN_FILENO);
}

static void on_output(evutil_socket_t fd, short what, void *context)
{
    (void)what;
    struct command *command = context;
    struct event *standard_output = command->pipes[STDOUT_FILENO];
    int stream =
        standard_output && event_get_fd(standard_output) == fd ? STDOUT_FILENO : STDERR_FILENO;
    ssize_t size = stream_send(command->channel, stream, fd);
    if (size == 0)
        close_pipe(command, stream);
    else if (size < 0)
        event_add(command->pipes[stream], NULL);
}

static _Noreturn void exec_command(const cJSON *request, const int *streams)
{
    for (int stream = 0; stream < STREAMS; stream++)
        dup2(streams[stream], stream);
    /* The guest caches the host's files, and would go on serving one that has since been edited. */
    int caches = open("/proc/sys/vm/drop_caches", O_WRONLY | O_CLOEXEC);

    file_write_all(caches, "2", 1);
    if (chdir(json_text(request, "folder")) != 0)
        log_error("warning: the guest has no folder %s", json_text(request, "folder"));

    const cJSON *words = json_array(request, "argv"), *word;
    const char **argv = xcalloc(cJSON_GetArraySize(words) + 2, sizeof(*argv)), **next = argv;
    *argv = "";
    cJSON_ArrayForEach (word, words)
        *next++ = json_as_text(word);
    process_exec(argv);
}

static void announce_exit(struct command *command, int status)
{
    cJSON *message = message_new("exit");
    json_put_int(message, "status", status);
    channel_send(command->channel, message);
    command->pid = -1;
}

static void start(struct command *command, const cJSON *request)
{
    int theirs[STREAMS], opened = 0;
    for (int ends[2]; opened < STREAMS && pipe2(ends, O_CLOEXEC) == 0; opened++) {
        bool input = opened == STDIN_FILENO;
        theirs[opened] = ends[!input];
        evutil_make_socket_nonblocking(ends[input]);
        command->pipes[opened] =
            or_abort(event_new(command->server->loop, ends[input], input ? EV_WRITE : EV_READ,
                               input ? on_room_for_input : on_output, command));
        if (!input)
            event_add(command->pipes[opened], NULL);
    }
    command->pid = opened == STREAMS ? process_fork("fabcheck-exec", 0, theirs, STREAMS) : -1;
    if (command->pid == 0)
        exec_command(request, theirs);
    while (opened > 0)
        close(theirs[--opened]);
    if (command->pid < 0)
        announce_exit(command, 127);
    else
        stream_ask_for_more(command->channel, STDIN_FILENO);
}

static void on_message(void *context, const cJSON *message)
{
    struct command *command = context;
    int stream = stream_of(message);
    if (command->pid == 0) {
        start(command, message);
    } else if (command->pipes[stream]) {
        if (stream == STDIN_FILENO) {
            free(command->input);
            command->input = stream_bytes(message, &command->input_size);
            command->input_written = 0;
        }
        event_add(command->pipes[stream], NULL);
    }
}

static void on_closed(void *context, const char *why)
{
    (void)why;
    struct command *command = context;
    if (command->pid > 0) {
        kill(-command->pid, SIGKILL);
        kill(command->pid, SIGKILL);
    }
    for (int stream = 0; stream < STREAMS; stream++)
        close_pipe(command, stream);
    channel_free(command->channel);
    LIST_REMOVE(command, others);
    free(command->input);
    free(command);
}

/* Sends the remaining output, and the exit status. The command's children may keep its pipes open,
 * so this reads only as much as a pipe can hold. */
static void finish(struct command *command, int status)
{
    for (int stream = STDOUT_FILENO; stream < STREAMS; stream++) {
        for (int chunk = 0; chunk < 2 && command->pipes[stream]; chunk++)
            stream_send(command->channel, stream, event_get_fd(command->pipes[stream]));
        close_pipe(command, stream);
    }
    announce_exit(command, WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status));
}

static void on_child_exit(evutil_socket_t fd, short what, void *context)
{
    (void)fd, (void)what;
    struct server *server = context;
    struct command *command;
    for (int status, pid; (pid = waitpid(-1, &status, WNOHANG)) > 0;)
        LIST_FOREACH (command, &server->commands, others)
            if (command->pid == pid)
                finish(command, status);
}

static void on_accepted(void *context, int fd, const char *peer)
{
    static const struct channel_handler handler = {on_message, on_closed, .heartbeats = true};
    (void)peer;
    struct server *server = context;
    struct command *command = xcalloc(1, sizeof(*command));
    command->server = server;
    command->channel = channel_new(server->loop, fd, server->tls, &handler, command);
    LIST_INSERT_HEAD(&server->commands, command, others);
}

void exec_serve(struct error *error)
{
    struct server server = {.tls = tls_new(TLS_SERVER, GUEST_KEY_PATH, error)};
    if (!server.tls)
        return;
    server.loop = or_abort(event_base_new());
    struct tcp_address address = {GUEST_MANAGEMENT_ADDRESS, FIRST_GUEST_PORT + FORWARD_EXEC};
    if (!listener_new(server.loop, &address, on_accepted, &server, error))
        return;
    event_add(or_abort(evsignal_new(server.loop, SIGCHLD, on_child_exit, &server)), NULL);
    puts(GUEST_EXEC_READY);
    fflush(stdout);
    event_base_dispatch(server.loop);
    error_set(error, CAUSE_UNKNOWN, "the event loop failed");
}
