#include "control/listener.h"

#include <errno.h>
#include <netinet/in.h>
#include <string.h>
#include <unistd.h>

enum {
    NAME_SIZE = 96
};

struct listener {
    int fd;
    struct event *readable, *rested;
    char name[NAME_SIZE];
    listener_accepted *accepted;
    void *context;
};

static void name_address(const struct sockaddr_storage *address, socklen_t length, char *name)
{
    char host[64] = "?", port[8] = "?";
    getnameinfo((const struct sockaddr *)address, length, host, sizeof(host), port, sizeof(port),
                NI_NUMERICHOST | NI_NUMERICSERV);
    const char *shown = strncmp(host, "::ffff:", 7) == 0 ? host + 7 : host;
    snprintf(name, NAME_SIZE, strchr(shown, ':') ? "[%s]:%s" : "%s:%s", shown, port);
}

static void on_readable(evutil_socket_t fd, short what, void *context)
{
    (void)what;
    struct listener *listener = context;
    struct sockaddr_storage peer;
    socklen_t length = sizeof(peer);
    int accepted = accept4(fd, (struct sockaddr *)&peer, &length, SOCK_CLOEXEC);
    if (accepted >= 0) {
        char name[NAME_SIZE];
        name_address(&peer, length, name);
        listener->accepted(listener->context, accepted, name);
    } else if (errno == EMFILE || errno == ENFILE) {
        /* A connection that cannot be accepted stays queued, so without a pause this would spin. */
        event_del(listener->readable);
        event_add(listener->rested, &(struct timeval){.tv_sec = 1});
    }
}

static void on_rested(evutil_socket_t fd, short what, void *context)
{
    (void)fd, (void)what;
    event_add(((struct listener *)context)->readable, NULL);
}

/* -1 with errno set on failure. */
static int listen_on(const struct addrinfo *address)
{
    int fd = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return -1;
    setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    if (address->ai_family == AF_INET6)
        setsockopt(fd, IPPROTO_IPV6, IPV6_V6ONLY, &(int){0}, sizeof(int));
    if (bind(fd, address->ai_addr, address->ai_addrlen) == 0 && listen(fd, SOMAXCONN) == 0)
        return fd;
    int number = errno;
    close(fd);
    errno = number;
    return -1;
}

static int open_socket(const char *host, int port, struct error *error)
{
    char service[8];
    snprintf(service, sizeof(service), "%d", port);
    struct addrinfo *found, hints = {.ai_socktype = SOCK_STREAM};
    int status = getaddrinfo(host, service, &hints, &found), fd = -1;
    if (status) {
        error_set(error, CAUSE_UNKNOWN, "cannot resolve %s: %s", host, gai_strerror(status));
        return -1;
    }
    for (const struct addrinfo *address = found; address && fd < 0; address = address->ai_next)
        fd = listen_on(address);
    if (fd < 0)
        error_set(error, CAUSE_UNKNOWN, "cannot listen on %s port %d: %s", host, port,
                  strerror(errno));
    freeaddrinfo(found);
    return fd;
}

struct listener *listener_new(struct event_base *loop, const struct tcp_address *address,
                              listener_accepted *accepted, void *context, struct error *error)
{
    int fd = open_socket(*address->host ? address->host : "::", address->port, error);
    if (fd < 0 && !*address->host)
        fd = open_socket("0.0.0.0", address->port, error);
    if (fd < 0)
        return NULL;

    struct listener *listener = xcalloc(1, sizeof(*listener));
    *listener = (struct listener){.fd = fd, .accepted = accepted, .context = context};
    struct sockaddr_storage bound;
    socklen_t length = sizeof(bound);
    getsockname(fd, (struct sockaddr *)&bound, &length);
    name_address(&bound, length, listener->name);
    listener->readable = or_abort(event_new(loop, fd, EV_READ | EV_PERSIST, on_readable, listener));
    listener->rested = or_abort(evtimer_new(loop, on_rested, listener));
    event_add(listener->readable, NULL);
    return listener;
}

const char *listener_name(const struct listener *listener)
{
    return listener->name;
}

void listener_free(struct listener *listener)
{
    if (!listener)
        return;
    event_free(listener->readable);
    event_free(listener->rested);
    close(listener->fd);
    free(listener);
}
