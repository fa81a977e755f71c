#include "control/dial.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "control/protocol.h"

#define LOOKUP_TIMEOUT (30 * SECOND)
#define LOOKUP_POLL (5 * MILLISECOND)
#define CONNECT_TIMEOUT (5 * SECOND)

/* The resolver's thread writes here. It is allocated apart from the dial, which may be freed first.
 */
struct lookup {
    struct gaicb request;
    struct addrinfo hints;
    char host[256], service[8];
    bool in_background;
    int status;
};

struct dial {
    struct event_base *loop;
    struct event *event;
    struct lookup *lookup;
    int64_t lookup_deadline;
    const struct addrinfo *next;
    int fd, last_error;
    dial_done *done;
    void *context;
};

bool tcp_address_parse(struct tcp_address *address, const char *text, int default_port,
                       struct error *error)
{
    const char *host = text, *end = strchr(text, ':'), *port = end;
    if (*text == '[') {
        end = strchr(++host, ']');
        if (!end || (end[1] && end[1] != ':'))
            return FAIL(error, "'%.100s' is not [ADDRESS] or [ADDRESS]:PORT", text);
        port = end[1] ? end + 1 : NULL;
    } else if (!end || strchr(end + 1, ':')) {
        end = text + strlen(text);
        port = NULL;
    }
    if ((size_t)(end - host) >= sizeof(address->host))
        return FAIL(error, "the name '%.40s...' is too long", host);
    snprintf(address->host, sizeof(address->host), "%.*s", (int)(end - host), host);

    int64_t number = default_port;
    if (port && (!units_parse_integer(port + 1, &number) || number < 0 || number > UINT16_MAX))
        return FAIL(error, "in '%.100s', the port must be a number up to 65535", text);
    address->port = (int)number;
    return true;
}

static void await(struct dial *dial, event_callback_fn step, int64_t timeout)
{
    struct timeval interval = clock_timeval(timeout);
    if (dial->event)
        event_free(dial->event);
    dial->event =
        or_abort(event_new(dial->loop, dial->fd, dial->fd < 0 ? 0 : EV_WRITE, step, dial));
    event_add(dial->event, &interval);
}

static void on_connect(evutil_socket_t fd, short what, void *context);

static void try_next(struct dial *dial)
{
    while (dial->next) {
        const struct addrinfo *address = dial->next;
        dial->next = address->ai_next;
        dial->fd = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
        if (dial->fd >= 0 && (connect(dial->fd, address->ai_addr, address->ai_addrlen) == 0 ||
                              errno == EINPROGRESS)) {
            await(dial, on_connect, CONNECT_TIMEOUT);
            return;
        }
        dial->last_error = errno;
        if (dial->fd >= 0)
            close(dial->fd);
        dial->fd = -1;
    }
    dial->done(dial->context, -1, strerror(dial->last_error));
}

static void on_connect(evutil_socket_t fd, short what, void *context)
{
    struct dial *dial = context;
    dial->last_error = ETIMEDOUT;
    if (what & EV_WRITE)
        getsockopt(fd, SOL_SOCKET, SO_ERROR, &dial->last_error, &(socklen_t){sizeof(int)});
    dial->fd = -1;
    if (dial->last_error == 0) {
        dial->done(dial->context, fd, NULL);
        return;
    }
    close(fd);
    try_next(dial);
}

static int lookup_status(struct lookup *lookup)
{
    return lookup->in_background ? gai_error(&lookup->request) : lookup->status;
}

static void on_lookup(evutil_socket_t fd, short what, void *context)
{
    (void)fd, (void)what;
    struct dial *dial = context;
    int status = lookup_status(dial->lookup);
    if (status == EAI_INPROGRESS && clock_now() < dial->lookup_deadline) {
        await(dial, on_lookup, LOOKUP_POLL);
    } else if (status) {
        char why[128];
        snprintf(why, sizeof(why), "cannot resolve its name: %s",
                 status == EAI_INPROGRESS ? "the name service does not answer"
                                          : gai_strerror(status));
        dial->done(dial->context, -1, why);
    } else {
        dial->next = dial->lookup->request.ar_result;
        try_next(dial);
    }
}

static struct lookup *lookup_start(const struct tcp_address *address)
{
    struct lookup *lookup = xcalloc(1, sizeof(*lookup));
    snprintf(lookup->host, sizeof(lookup->host), "%s", address->host);
    snprintf(lookup->service, sizeof(lookup->service), "%d", address->port);
    lookup->hints = (struct addrinfo){.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICHOST};
    lookup->request = (struct gaicb){
        .ar_name = lookup->host, .ar_service = lookup->service, .ar_request = &lookup->hints};
    if (getaddrinfo(lookup->host, lookup->service, &lookup->hints, &lookup->request.ar_result) == 0)
        return lookup;
    lookup->hints.ai_flags = 0;
    lookup->status = getaddrinfo_a(GAI_NOWAIT, (struct gaicb *[]){&lookup->request}, 1, NULL);
    lookup->in_background = lookup->status == 0;
    return lookup;
}

struct dial *dial_start(struct event_base *loop, const struct tcp_address *address, dial_done *done,
                        void *context)
{
    struct dial *dial = xcalloc(1, sizeof(*dial));
    *dial = (struct dial){.loop = loop, .fd = -1, .done = done, .context = context};
    dial->lookup = lookup_start(address);
    dial->lookup_deadline = clock_now() + LOOKUP_TIMEOUT;
    await(dial, on_lookup, 0);
    return dial;
}

void dial_free(struct dial *dial)
{
    if (!dial)
        return;
    event_free(dial->event);
    if (dial->fd >= 0)
        close(dial->fd);
    /* A lookup that is under way cannot be cancelled, and keeps its memory. */
    struct lookup *lookup = dial->lookup;
    if (lookup_status(lookup) != EAI_INPROGRESS ||
        gai_cancel(&lookup->request) != EAI_NOTCANCELED) {
        if (lookup->request.ar_result)
            freeaddrinfo(lookup->request.ar_result);
        free(lookup);
    }
    free(dial);
}
