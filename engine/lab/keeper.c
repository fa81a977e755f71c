#include "lab/keeper.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/file.h"
#include "base/process.h"
#include "control/channel.h"
#include "control/protocol.h"
#include "lab/guest.h"

#define SOCKET_NAME "keeper"

struct keeper {
    const struct keeper_orders *orders;
    struct event_base *loop;
    int folder;
    struct wire *wire;
    struct guest *guests[LAB_MOST_GUESTS];
    int booted;
    bool ready;
    struct error failure;
    const struct caller *borrower; /* whose run has its own faults or capture on the wire */
};

struct caller {
    struct keeper *keeper;
    struct channel *channel;
    bool owns; /* the lab ends when this one hangs up */
};

int64_t keeper_boot_timeout(int guests)
{
    return (60 + 15 * guests) * SECOND;
}

struct sockaddr_un keeper_address(int folder)
{
    /* The folder's own path may be longer than a socket's can be. */
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof(address.sun_path), "/proc/self/fd/%d/" SOCKET_NAME, folder);
    return address;
}

int64_t keeper_build_stamp(void)
{
    struct stat status;
    return stat("/proc/self/exe", &status) == 0 ? status.st_mtime * 1000 + status.st_size % 1000
                                                : 0;
}

static cJSON *refusal(const struct error *error)
{
    cJSON *message = message_new("refusal");
    json_put_error(message, error);
    return message;
}

static cJSON *state(const struct keeper *keeper)
{
    cJSON *message = message_new("state"),
          *guests = json_put(message, "guests", cJSON_CreateArray());
    json_put_text(message, "kernel", keeper->orders->recipe->kernel.image);
    json_put_int(message, "rails", keeper->orders->recipe->size.rails);
    json_put_int(message, "build", keeper_build_stamp());
    for (int i = 0; i < keeper->orders->recipe->size.guests; i++) {
        const struct lab_guest *facts = guest_facts(keeper->guests[i]);
        cJSON *entry = json_push(guests, cJSON_CreateObject());
        json_put_text(entry, "name", facts->name);
        json_put(entry, "ports", cJSON_CreateIntArray(facts->ports, DOORS));
    }
    return message;
}

static bool read_faults(const struct keeper *keeper, const cJSON *request, struct faults *into,
                        struct error *error)
{
    struct faults faults = {0};
    const cJSON *text;
    cJSON_ArrayForEach (text, json_array(request, "faults"))
        if (!faults_add(&faults, json_as_text(text), keeper->orders->recipe->size, error))
            return false;
    *into = faults;
    return true;
}

static bool lend_wire(struct caller *caller, const cJSON *request, struct error *error)
{
    struct keeper *keeper = caller->keeper;
    struct wire_settings *settings = wire_settings(keeper->wire);
    const char *path = json_text(request, "capture");
    if (keeper->borrower)
        return FAIL(error, "another run has its faults or its capture on the lab's wire");
    keeper->borrower = caller;
    return read_faults(keeper, request, &settings->of_run, error) &&
           (!*path ||
            (settings->capture = capture_open(path, keeper->orders->recipe->size, error)));
}

static bool take_wire_back(const struct caller *caller, struct error *error)
{
    struct wire_settings *settings = wire_settings(caller->keeper->wire);
    if (caller->keeper->borrower != caller)
        return true;
    bool whole = capture_close(settings->capture, error);
    *settings = (struct wire_settings){.standing = settings->standing};
    caller->keeper->borrower = NULL;
    return whole;
}

static void on_request(void *context, const cJSON *request)
{
    struct caller *caller = context;
    struct keeper *keeper = caller->keeper;
    struct error error;
    bool ok = true;
    if (json_is(request, "type", "end")) {
        event_base_loopbreak(keeper->loop);
        return;
    }
    if (json_is(request, "type", "faults"))
        ok = read_faults(keeper, request, &wire_settings(keeper->wire)->standing, &error);
    else if (json_is(request, "type", "borrow"))
        ok = lend_wire(caller, request, &error);
    else if (json_is(request, "type", "return"))
        ok = take_wire_back(caller, &error);
    channel_send(caller->channel, ok ? state(keeper) : refusal(&error));
}

static void on_hang_up(void *context, const char *why)
{
    (void)why;
    struct caller *caller = context;
    take_wire_back(caller, &(struct error){0});
    if (caller->owns)
        event_base_loopbreak(caller->keeper->loop);
    channel_free(caller->channel);
    free(caller);
}

static void serve(struct keeper *keeper, int fd, bool owns)
{
    static const struct channel_handler handler = {on_request, on_hang_up, .heartbeats = false};
    struct caller *caller = xcalloc(1, sizeof(*caller));
    *caller = (struct caller){.keeper = keeper, .owns = owns};
    caller->channel = channel_new(keeper->loop, fd, NULL, &handler, caller);
}

static void on_call(evutil_socket_t fd, short what, void *context)
{
    (void)what;
    int accepted = accept4(fd, NULL, NULL, SOCK_CLOEXEC);
    if (accepted >= 0)
        serve(context, accepted, false);
}

static void on_end(evutil_socket_t fd, short what, void *context)
{
    (void)fd, (void)what;
    struct keeper *keeper = context;
    error_set(&keeper->failure, CAUSE_UNKNOWN, "the lab was ended while it booted");
    event_base_loopbreak(keeper->loop);
}

static void on_guest(void *context, const struct error *failure)
{
    struct keeper *keeper = context;
    if (keeper->ready)
        return;
    if (failure)
        keeper->failure = *failure;
    if (failure || ++keeper->booted == keeper->orders->recipe->size.guests)
        event_base_loopbreak(keeper->loop);
}

static struct event *watchdog(struct keeper *keeper, int fd, short what, event_callback_fn callback)
{
    struct event *event = or_abort(event_new(keeper->loop, fd, what, callback, keeper));
    event_add(event, NULL);
    return event;
}

static bool watch_owner(struct keeper *keeper, struct error *error)
{
    pid_t owner = keeper->orders->owner;
    int fd = owner ? (int)syscall(SYS_pidfd_open, owner, 0) : -1;
    if (fd >= 0)
        watchdog(keeper, fd, EV_READ, on_end);
    return !owner || fd >= 0 ||
           FAIL(error, "cannot watch the process %d: %s", owner, strerror(errno));
}

/* Only what a keeper puts there: the folder may be one that the user chose. */
static void clear_folder(void)
{
    unlink("key");
    unlink("program");
    unlink("modules");
    unlink(SOCKET_NAME);
    for (int number = 1; number <= LAB_MOST_GUESTS; number++)
        guest_remove_log(number);
}

static bool furnish_folder(const struct kernel *kernel, struct error *error)
{
    clear_folder();
    char *program = process_own_path(), *line = xasprintf("%s\n", program);
    char *modules = xasprintf("%s/lib/modules/%s", kernel->root, kernel->release);
    bool ok = key_generate("key", error) && file_create("program", 0600, line, error) &&
              (symlink(modules, "modules") == 0 ||
               FAIL(error, "cannot make a link to %s: %s", modules, strerror(errno)));
    free(modules);
    free(line);
    free(program);
    return ok;
}

static bool boot(struct keeper *keeper, int starter)
{
    const struct lab_recipe *recipe = keeper->orders->recipe;
    struct error *error = &keeper->failure;
    if (!furnish_folder(&recipe->kernel, error) || !watch_owner(keeper, error))
        return false;
    for (int i = 0; i < recipe->size.guests; i++) {
        keeper->guests[i] =
            guest_start(keeper->loop, recipe, i + 1, keeper->wire, on_guest, keeper, error);
        if (!keeper->guests[i])
            return false;
    }
    struct event *hang_up = watchdog(keeper, starter, EV_READ, on_end);
    event_base_dispatch(keeper->loop);
    event_free(hang_up);
    keeper->ready = !error->cause;
    return keeper->ready;
}

static bool open_for_calls(struct keeper *keeper)
{
    struct sockaddr_un address = keeper_address(keeper->folder);
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (bind(fd, (struct sockaddr *)&address, sizeof(address)) != 0 || listen(fd, SOMAXCONN) != 0)
        return FAIL(&keeper->failure, "cannot listen in %s: %s", keeper->orders->folder,
                    strerror(errno));
    watchdog(keeper, fd, EV_READ | EV_PERSIST, on_call);
    return true;
}

static bool take_folder(struct keeper *keeper, char *path)
{
    const char *folder = keeper->orders->folder;
    keeper->folder = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (keeper->folder < 0 || !realpath(folder, path) || fchdir(keeper->folder) != 0)
        return FAIL(&keeper->failure, "cannot enter %s: %s", folder, strerror(errno));
    return flock(keeper->folder, LOCK_EX | LOCK_NB) == 0 ||
           FAIL(&keeper->failure, "another lab is starting in %s", folder);
}

void keeper_run(const struct keeper_orders *orders, int starter)
{
    /* Whoever reads the starter's output must not be left waiting for ours. */
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        process_silence(fd);
    /* The wire's delays need better than the coarse clock. */
    struct event_config *config = or_abort(event_config_new());
    event_config_set_flag(config, EVENT_BASE_FLAG_PRECISE_TIMER);
    struct keeper keeper = {.orders = orders, .loop = or_abort(event_base_new_with_config(config))};
    char folder[PATH_MAX];
    if (!take_folder(&keeper, folder)) {
        frame_send(starter, refusal(&keeper.failure), &(struct error){0});
        _exit(1);
    }
    keeper.wire = wire_new(keeper.loop, orders->recipe->size);
    watchdog(&keeper, SIGTERM, EV_SIGNAL, on_end);
    watchdog(&keeper, SIGINT, EV_SIGNAL, on_end);
    watchdog(&keeper, SIGHUP, EV_SIGNAL, on_end);

    bool up = boot(&keeper, starter) && (!orders->kept || open_for_calls(&keeper));
    if (frame_send(starter, up ? state(&keeper) : refusal(&keeper.failure), &(struct error){0}) &&
        up) {
        serve(&keeper, starter, !orders->kept);
        event_base_dispatch(keeper.loop);
    }
    capture_close(wire_settings(keeper.wire)->capture, &(struct error){0});
    for (int i = 0; i < LAB_MOST_GUESTS; i++)
        guest_stop(keeper.guests[i]);
    clear_folder();
    rmdir(folder);
    _exit(0);
}
