#include "stock/sockets.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"

static int open_socket(const struct sockaddr_storage *address, int type)
{
    return socket(address->ss_family, type | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
}

static void turn_on(int fd, int level, int option)
{
    setsockopt(fd, level, option, &(int){true}, sizeof(int));
}

static void note_ends(int fd, const struct sockaddr_storage *peer, struct contact *contact)
{
    struct sockaddr_storage own = {0};
    getsockname(fd, (struct sockaddr *)&own, &(socklen_t){sizeof(own)});
    *contact =
        (struct contact){address_from_socket((struct sockaddr *)&own),
                         address_from_socket((const struct sockaddr *)peer), address_port(peer)};
}

bool stock_await_client(const struct side *side, int fd, int64_t deadline, struct error *error)
{
    const struct stock *stock = &side->job->stock;
    if (watchdog_poll_long(&side->watchdog, fd, deadline, error))
        return true;
    if (error->cause == CAUSE_TIMEOUT)
        error_set(error, CAUSE_PEER_ABSENT, "no client came to port %d in %s", stock->port,
                  units_duration(stock->wait).text);
    return false;
}

int stock_listen(const struct side *side, int type, struct error *error)
{
    const struct stock *stock = &side->job->stock;
    struct sockaddr_storage own;
    socklen_t length = address_to_socket(&stock->own, stock->port, &own);
    int fd = open_socket(&own, type);
    if (fd < 0 && errno == EAFNOSUPPORT && address_is_wildcard(&stock->own)) {
        struct address any = address_parse("0.0.0.0");
        length = address_to_socket(&any, stock->port, &own);
        fd = open_socket(&own, type);
    }
    if (fd >= 0 && type == SOCK_STREAM)
        turn_on(fd, SOL_SOCKET, SO_REUSEADDR);
    else if (fd >= 0 && own.ss_family == AF_INET)
        turn_on(fd, IPPROTO_IP, IP_PKTINFO);
    else if (fd >= 0)
        turn_on(fd, IPPROTO_IPV6, IPV6_RECVPKTINFO);
    if (fd >= 0 && bind(fd, (struct sockaddr *)&own, length) == 0 &&
        (type != SOCK_STREAM || listen(fd, SOMAXCONN) == 0))
        return fd;
    error_set(error, CAUSE_UNKNOWN, "cannot listen on port %d: %s", stock->port, strerror(errno));
    error_advise(error,
                 "End the program that has the port, or choose another with -p on both sides.");
    return -1;
}

int stock_accept(const struct side *side, int listener, int64_t deadline, struct contact *contact,
                 struct error *error)
{
    while (stock_await_client(side, listener, deadline, error)) {
        struct sockaddr_storage peer = {0};
        int fd = accept4(listener, (struct sockaddr *)&peer, &(socklen_t){sizeof(peer)},
                         SOCK_NONBLOCK | SOCK_CLOEXEC);
        if (fd >= 0) {
            note_ends(fd, &peer, contact);
            return fd;
        }
        if (errno != EAGAIN && errno != ECONNABORTED) {
            error_set(error, CAUSE_UNKNOWN, "cannot accept: %s", strerror(errno));
            break;
        }
    }
    return -1;
}

static bool await(const struct side *side, int fd, short events, int64_t deadline,
                  struct error *error)
{
    for (struct pollfd ready = {.fd = fd, .events = events}; !ready.revents;)
        if (!watchdog_poll(&side->watchdog, &ready, 1, deadline, true, error))
            return false;
    return watchdog_note_progress(&side->watchdog, error);
}

int stock_connect(const struct side *side, int type, struct contact *contact, struct error *error)
{
    const struct stock *stock = &side->job->stock;
    struct sockaddr_storage server;
    socklen_t length = address_to_socket(&stock->server, stock->port, &server);
    int fd = open_socket(&server, type);
    int number = fd >= 0 && connect(fd, (struct sockaddr *)&server, length) == 0 ? 0 : errno;
    if (number == EINPROGRESS &&
        await(side, fd, POLLOUT, watchdog_deadline(&side->watchdog), error))
        getsockopt(fd, SOL_SOCKET, SO_ERROR, &number, &(socklen_t){sizeof(number)});
    else if (number == EINPROGRESS && error->cause != CAUSE_TIMEOUT)
        return -1;
    if (number == 0) {
        note_ends(fd, &server, contact);
        return fd;
    }
    error_set(error, number == ECONNREFUSED ? CAUSE_PEER_ABSENT : CAUSE_UNREACHABLE,
              "cannot connect to %s port %d: %s", address_show(&stock->server).text, stock->port,
              strerror(number == EINPROGRESS ? ETIMEDOUT : number));
    return -1;
}

bool stock_await_datagram(const struct side *side, int fd, int64_t deadline,
                          struct contact *contact, struct error *error)
{
    struct sockaddr_storage peer = {0};
    _Alignas(struct cmsghdr) uint8_t control[CMSG_SPACE(sizeof(struct in6_pktinfo))];
    struct msghdr message = {&peer, sizeof(peer), .msg_control = control,
                             .msg_controllen = sizeof(control)};
    do {
        if (!stock_await_client(side, fd, deadline, error))
            return false;
    } while (recvmsg(fd, &message, 0) < 0);
    note_ends(fd, &peer, contact);

    /* The packet info says which of this host's addresses the datagram went to. */
    const struct cmsghdr *info = CMSG_FIRSTHDR(&message);
    if (info && info->cmsg_level == IPPROTO_IP)
        memcpy(contact->own.bytes + sizeof(contact->own) - sizeof(struct in_addr),
               CMSG_DATA(info) + offsetof(struct in_pktinfo, ipi_addr), sizeof(struct in_addr));
    else if (info)
        memcpy(contact->own.bytes, CMSG_DATA(info), sizeof(contact->own.bytes));
    return true;
}

static bool closed(struct error *error)
{
    return FAIL_AS(error, CAUSE_PEER_LOST, "the other side closed its TCP connection");
}

bool stock_send(const struct side *side, int fd, const void *data, size_t size, struct error *error)
{
    for (size_t sent = 0; sent < size;) {
        if (!await(side, fd, POLLOUT, watchdog_deadline(&side->watchdog), error))
            return false;
        ssize_t count = send(fd, (const char *)data + sent, size - sent, MSG_NOSIGNAL);
        if (count < 0 && errno != EAGAIN)
            return closed(error);
        sent += count < 0 ? 0 : (size_t)count;
    }
    return true;
}

bool stock_receive(const struct side *side, int fd, char *data, size_t size, size_t *got,
                   int64_t deadline, struct error *error)
{
    while (await(side, fd, POLLIN, deadline, error)) {
        ssize_t count = recv(fd, data + *got, size - *got, 0);
        if (count > 0) {
            *got += (size_t)count;
            return true;
        }
        if (count == 0 || errno != EAGAIN)
            return closed(error);
    }
    return false;
}
