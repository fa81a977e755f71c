#include "rdma/sock_rdma_switch.h"

#include <errno.h>
#include <linux/filter.h>
#include <string.h>

#include "base/clock.h"
#include "rdma/ah_intercept.h"
#include "rdma/applied.h"
#include "rdma/device.h"
#include "rdma/sock_timer.h"

#define HELLO_INTERVAL (200 * MILLISECOND)

enum {
    OWN_AH = 1,
    BOTH_AHS
};

static bool await_peer_ah(struct sock *sock, const void *hello, size_t size, struct error *error)
{
    const struct watchdog *watchdog = &sock->side->watchdog;
    for (int64_t deadline = watchdog_deadline(watchdog), due = 0;
         ah_intercept_read().created < BOTH_AHS;) {
        if (!side_is_server(sock->side) && clock_now() >= due) {
            due = clock_now() + HELLO_INTERVAL;
            if (sock->calls->send(sock->fd, hello, size, MSG_DONTWAIT) < 0 && errno != EAGAIN)
                return FAIL_ERRNO(error, errno,
                                  "send the first datagram, which goes by kernel UDP");
        }
        if (watchdog_pause(watchdog, deadline, error))
            continue;
        int failure = ah_intercept_read().failure;
        error_note_wait(error, "the other side's queue pair number, which comes by kernel UDP%s%s",
                        failure ? "; an address handle failed: " : "",
                        failure ? strerror(failure) : "");
        return false;
    }
    return true;
}

/* A peer that skips steps may have no address handle, and would then go on by kernel UDP. Those
 * datagrams must not count. */
static bool drop_kernel_arrivals(const struct sock *sock, struct error *error)
{
    struct sock_filter drop = BPF_STMT(BPF_RET | BPF_K, 0);
    struct sock_fprog program = {1, &drop};
    return setsockopt(sock->fd, SOL_SOCKET, SO_ATTACH_FILTER, &program, sizeof(program)) == 0 ||
           FAIL_ERRNO(error, errno, "block arrivals by kernel UDP");
}

bool sock_switch_to_rdma(struct sock *sock, const void *hello, size_t size, struct error *error)
{
    if (sock->rdma) {
        if (ah_intercept_read().created < OWN_AH)
            return FAIL_AS(
                error, CAUSE_UNSUPPORTED,
                "this librdmacm does not let fabcheck see whether a datagram goes by RDMA");
        if (!await_peer_ah(sock, hello, size, error) ||
            !side_barrier(sock->side, "handles", error) ||
            (side_peer(sock->side)->skips_steps && !drop_kernel_arrivals(sock, error)))
            return false;
        /* The rsocket's descriptor is its kernel socket's. */
        if (shutdown(sock->fd, SHUT_WR) != 0)
            return FAIL_ERRNO(error, errno, "block sends by kernel UDP");
        struct intercepted_ahs ahs = ah_intercept_read();
        applied_record(sock->side->outcome, applied_class(sock->side, ahs.traffic_class), true);
        if (ahs.traffic_class == UNSET && params_traffic_class(&sock->side->job->params) != UNSET)
            text_list_add(
                &sock->side->outcome->warnings,
                "the traffic class was not applied: these datagrams have no header to carry it");
        applied_record(sock->side->outcome,
                       (struct read_back){APPLIED_GID_INDEX, UNSET, ahs.gid_index, 0}, true);
    }
    sock_timer_start();
    return true;
}
