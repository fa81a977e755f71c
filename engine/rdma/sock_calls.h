/* The socket calls of librdmacm and of the kernel, behind one table. */
#pragma once

#include <poll.h>
#include <sys/socket.h>

struct socket_calls {
    int (*socket)(int domain, int type, int protocol);
    int (*bind)(int fd, const struct sockaddr *address, socklen_t length);
    int (*listen)(int fd, int backlog);
    int (*accept)(int fd, struct sockaddr *address, socklen_t *length);
    int (*connect)(int fd, const struct sockaddr *address, socklen_t length);
    int (*getsockname)(int fd, struct sockaddr *address, socklen_t *length);
    int (*setsockopt)(int fd, int level, int name, const void *value, socklen_t length);
    int (*getsockopt)(int fd, int level, int name, void *value, socklen_t *length);
    int (*fcntl)(int fd, int command, ...);
    int (*poll)(struct pollfd *fds, nfds_t count, int timeout);
    ssize_t (*send)(int fd, const void *data, size_t size, int flags);
    ssize_t (*recvfrom)(int fd, void *data, size_t size, int flags, struct sockaddr *from,
                        socklen_t *length);
    int (*shutdown)(int fd, int how);
};

extern const struct socket_calls rsocket_calls, kernel_calls;
