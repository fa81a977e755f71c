#include "rdma/sock_calls.h"

#include <fcntl.h>
#include <rdma/rsocket.h>

const struct socket_calls rsocket_calls = {
    rsocket,     rbind,  rlisten, raccept, rconnect,  rgetsockname, rsetsockopt,
    rgetsockopt, rfcntl, rpoll,   rsend,   rrecvfrom, rshutdown,
};

/* glibc declares the calls that take an address with a union, which is no pointer to ISO C. */
static int kernel_bind(int fd, const struct sockaddr *address, socklen_t length)
{
    return bind(fd, address, length);
}

static int kernel_accept(int fd, struct sockaddr *address, socklen_t *length)
{
    return accept(fd, address, length);
}

static int kernel_connect(int fd, const struct sockaddr *address, socklen_t length)
{
    return connect(fd, address, length);
}

static int kernel_getsockname(int fd, struct sockaddr *address, socklen_t *length)
{
    return getsockname(fd, address, length);
}

static ssize_t kernel_send(int fd, const void *data, size_t size, int flags)
{
    return send(fd, data, size, flags | MSG_NOSIGNAL);
}

static ssize_t kernel_recvfrom(int fd, void *data, size_t size, int flags, struct sockaddr *from,
                               socklen_t *length)
{
    return recvfrom(fd, data, size, flags, from, length);
}

const struct socket_calls kernel_calls = {
    socket,     kernel_bind, listen, kernel_accept, kernel_connect,  kernel_getsockname, setsockopt,
    getsockopt, fcntl,       poll,   kernel_send,   kernel_recvfrom, shutdown,
};
