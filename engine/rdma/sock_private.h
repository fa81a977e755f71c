/* What the files that make up a socket share. */
#pragma once

#include <poll.h>
#include <sys/socket.h>

#include "rdma/sock.h"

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

/* sock_calls.c */
extern const struct socket_calls rsocket_calls, kernel_calls;

/* sock_transfer.c: from now on a blocking call of this thread is interrupted several times a
 * second. Until then the signal for that is blocked, so that librdmacm's threads never get it. */
void sock_timer_block(void);
void sock_timer_start(void);

/* sock_handles.c: from now on, completes the address handles that librdmacm makes, and notes them.
 */
void sock_intercept_ahs(const struct side *side, int gid_index);

/* sock_survey.c: binds to the port and creates one queue pair, never to be connected, so that
 * qp_set_granted() tells what the device allows. Checks that `buffers` bytes can be pinned. Returns
 * the GID's index on Ethernet, and a port number that was free. */
struct sock_limits {
    int gid_index, free_port;
};
bool sock_query_limits(struct qp_set *qps, uint32_t depth, size_t buffers,
                       struct sock_limits *limits, struct error *error);
