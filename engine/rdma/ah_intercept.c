#include "rdma/ah_intercept.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>

#include "rdma/device.h"

/* This is global, since ibv_create_ah() has no argument that could lead to it. A worker has only
 * one socket. The peer's address handle is created by a thread of librdmacm. */
static struct {
    const struct side *side;
    int gid_index; /* UNSET on InfiniBand */
    atomic_int created;
    atomic_int failure, traffic_class; /* of the last address handle */
} intercepted;

void ah_intercept_start(const struct side *side, int gid_index)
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
    intercepted.created += ah != NULL;
    return ah;
}

struct intercepted_ahs ah_intercept_read(void)
{
    /* The count is written last, so it is read first. */
    int created = intercepted.created;
    return (struct intercepted_ahs){created, intercepted.gid_index, intercepted.failure,
                                    intercepted.traffic_class};
}
