/* The address handles of a datagram rsocket.
 *
 * librdmacm makes one for the socket itself without a global route header, which RoCE refuses; and
 * for its peer it takes the first GID that matches, of whatever RoCE version. It has no option for
 * either, and does not tell when it has them. So this program defines ibv_create_ah(), which the
 * library then calls in place of libibverbs'. Until a datagram rsocket is opened, it only passes
 * the call on. */
#include <dlfcn.h>
#include <errno.h>
#include <linux/filter.h>
#include <string.h>
#include <sys/param.h>

#include "base/clock.h"
#include "rdma/applied.h"
#include "rdma/device.h"
#include "rdma/sock_private.h"

#define HELLO_INTERVAL (200 * MILLISECOND)

/* The library's call has no argument that could lead here. A worker has one socket. The peer's
 * handle is made by the library's thread. */
static struct {
    const struct side *side;
    int gid_index; /* UNSET on InfiniBand */
    atomic_int made;
    atomic_int failure, traffic_class; /* of the last */
} intercepted;

enum {
    OWN_AH = 1,
    BOTH_AHS
};

void sock_intercept_ahs(const struct side *side, int gid_index)
{
    intercepted.side = side;
    intercepted.gid_index = gid_index;
}

static void complete_ah_attr(struct ibv_ah_attr *path)
{
    const struct worker_job *job = intercepted.side->job;
    if (intercepted.gid_index != UNSET) {
        if (!path->is_global) {
            path->is_global = 1;
            path->grh.hop_limit = HOP_LIMIT;
            memcpy(path->grh.dgid.raw, job->route.gid.address.bytes, sizeof(path->grh.dgid.raw));
        }
        path->grh.sgid_index = (uint8_t)intercepted.gid_index;
    }
    if (params_traffic_class(&job->params) != UNSET)
        path->grh.traffic_class = (uint8_t)params_traffic_class(&job->params);
    intercepted.traffic_class = path->is_global ? path->grh.traffic_class : (int)UNSET;
}

__attribute__((visibility("default"))) struct ibv_ah *ibv_create_ah(struct ibv_pd *pd,
                                                                    struct ibv_ah_attr *attr)
{
    /* Before glibc 2.36, RTLD_NEXT finds a symbol's oldest version. */
    void *next = dlsym(RTLD_NEXT, "ibv_create_ah");
    if (next == dlvsym(RTLD_NEXT, "ibv_create_ah", "IBVERBS_1.0"))
        next = dlvsym(RTLD_NEXT, "ibv_create_ah", "IBVERBS_1.1");
    __typeof__(&ibv_create_ah) real = __extension__(__typeof__(real)) next;
    if (!intercepted.side)
        return real(pd, attr);

    struct ibv_ah_attr path = *attr;
    complete_ah_attr(&path);
    struct ibv_ah *ah = real(pd, &path);
    intercepted.failure = ah ? 0 : errno;
    intercepted.made += ah != NULL;
    return ah;
}

static bool await_peer_ah(struct sock *sock, const void *hello, size_t size, struct error *error)
{
    const struct watchdog *watchdog = &sock->side->watchdog;
    for (int64_t deadline = watchdog_deadline(watchdog), due = 0; intercepted.made < BOTH_AHS;) {
        if (!side_is_server(sock->side) && clock_now() >= due) {
            due = clock_now() + HELLO_INTERVAL;
            if (sock->calls->send(sock->fd, hello, size, MSG_DONTWAIT) < 0 && errno != EAGAIN)
                return FAIL_ERRNO(error, errno,
                                  "send the first datagram, which goes by kernel UDP");
        }
        if (watchdog_pause(watchdog, deadline, error))
            continue;
        error_note_wait(error, "the other side's queue pair number, which comes by kernel UDP");
        if (intercepted.failure)
            error_append(error, "; an address handle failed with '%s'",
                         strerror(intercepted.failure));
        return false;
    }
    return true;
}

/* A stock program would go on by kernel UDP if it had no address handle, and that must not count.
 */
static bool drop_kernel_arrivals(const struct sock *sock, struct error *error)
{
    struct sock_filter drop = BPF_STMT(BPF_RET | BPF_K, 0);
    struct sock_fprog program = {1, &drop};
    return setsockopt(sock->fd, SOL_SOCKET, SO_ATTACH_FILTER, &program, sizeof(program)) == 0 ||
           FAIL_ERRNO(error, errno, "close the way in through kernel UDP");
}

bool sock_switch_to_rdma(struct sock *sock, const void *hello, size_t size, struct error *error)
{
    if (sock->rdma) {
        if (intercepted.made < OWN_AH)
            return FAIL_AS(
                error, CAUSE_UNSUPPORTED,
                "this librdmacm does not let fabcheck see whether a datagram goes by RDMA");
        if (!await_peer_ah(sock, hello, size, error) ||
            !side_barrier(sock->side, "handles", error) ||
            (side_peer(sock->side)->skips_steps && !drop_kernel_arrivals(sock, error)))
            return false;
        /* The rsocket's descriptor is its kernel socket's. */
        if (shutdown(sock->fd, SHUT_WR) != 0)
            return FAIL_ERRNO(error, errno, "close the way through kernel UDP");
        applied_record(sock->side->outcome, applied_class(sock->side, intercepted.traffic_class),
                       true);
        if (intercepted.traffic_class == UNSET &&
            params_traffic_class(&sock->side->job->params) != UNSET)
            text_list_add(&sock->side->outcome->warnings,
                          "the class was not applied: these datagrams have no header to carry it");
        applied_record(sock->side->outcome,
                       (struct setting){APPLIED_GID_INDEX, UNSET, intercepted.gid_index, 0}, true);
    }
    sock_timer_start();
    return true;
}
