/* Preloaded into an agent, makes soft-RoCE behave in ways that only real adapters do. The variable
 * ADAPTER_FACE says which:
 *
 * - strict: allows 32 inline bytes, silently shrinks queues to 4 entries, and reads back no setting
 * - deaf: reads back every setting, but a traffic class of zero
 * - iwarp: calls itself iWARP, has its MAC address for a GID, and lets no server send first
 */
#include <dlfcn.h>
#include <errno.h>
#include <infiniband/verbs.h>
#include <rdma/rdma_cma.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_INLINE = 32,
    DEEPEST_QUEUE = 4
};

#define REAL(function) (__extension__(__typeof__(&(function))) dlsym(RTLD_NEXT, #function))

static struct ibv_context_ops real_operations;
static bool accepted, heard_from_client;
static int receives_posted;

static bool face_is(const char *name)
{
    const char *face = getenv("ADAPTER_FACE");
    return face && strcmp(face, name) == 0;
}

static int post_send(struct ibv_qp *qp, struct ibv_send_wr *request, struct ibv_send_wr **refused)
{
    if (face_is("iwarp") && accepted && !heard_from_client)
        return EPROTO;
    return real_operations.post_send(qp, request, refused);
}

/* The count is of all queue pairs together, so the strict face is for one connection. */
static int post_recv(struct ibv_qp *qp, struct ibv_recv_wr *request, struct ibv_recv_wr **refused)
{
    if (face_is("strict") && ++receives_posted > DEEPEST_QUEUE)
        return ENOMEM;
    return real_operations.post_recv(qp, request, refused);
}

static int poll_cq(struct ibv_cq *cq, int room, struct ibv_wc *completions)
{
    int count = real_operations.poll_cq(cq, room, completions);
    for (int i = 0; i < count; i++) {
        if (completions[i].opcode & IBV_WC_RECV) {
            heard_from_client = true;
            receives_posted--;
        }
    }
    return count;
}

struct ibv_qp *ibv_create_qp(struct ibv_pd *pd, struct ibv_qp_init_attr *qp_init_attr)
{
    struct ibv_context_ops *operations = &pd->context->ops;
    if (operations->post_send != post_send) {
        real_operations = *operations;
        operations->post_send = post_send;
        operations->post_recv = post_recv;
        operations->poll_cq = poll_cq;
    }
    struct ibv_qp_cap *capacity = &qp_init_attr->cap;
    if (face_is("strict") && capacity->max_inline_data > MOST_INLINE) {
        errno = EINVAL;
        return NULL;
    }
    struct ibv_qp *qp = REAL(ibv_create_qp)(pd, qp_init_attr);
    if (face_is("strict") && capacity->max_recv_wr > DEEPEST_QUEUE)
        capacity->max_recv_wr = DEEPEST_QUEUE;
    return qp;
}

int ibv_query_qp(struct ibv_qp *qp, struct ibv_qp_attr *attr, int attr_mask,
                 struct ibv_qp_init_attr *init_attr)
{
    int status = REAL(ibv_query_qp)(qp, attr, attr_mask, init_attr);
    if (face_is("strict"))
        attr->timeout = attr->ah_attr.sl = attr->ah_attr.grh.traffic_class = 0;
    if (face_is("deaf"))
        attr->ah_attr.grh.traffic_class = 0;
    return status;
}

int rdma_accept(struct rdma_cm_id *id, struct rdma_conn_param *conn_param)
{
    accepted = true;
    return REAL(rdma_accept)(id, conn_param);
}

struct ibv_device **(ibv_get_device_list)(int *num_devices)
{
    struct ibv_device **devices = REAL(ibv_get_device_list)(num_devices);
    for (size_t i = 0; devices && devices[i] && face_is("iwarp"); i++)
        devices[i]->transport_type = IBV_TRANSPORT_IWARP;
    return devices;
}

ssize_t _ibv_query_gid_table(struct ibv_context *context, struct ibv_gid_entry *entries,
                             size_t max_entries, uint32_t flags, size_t entry_size)
{
    ssize_t count = REAL(_ibv_query_gid_table)(context, entries, max_entries, flags, entry_size);
    if (count <= 0 || !face_is("iwarp"))
        return count;
    /* Soft-RoCE's first GID is the link-local address, which is made from the MAC address. */
    const uint8_t *local = entries[0].gid.raw;
    entries[0].gid = (union ibv_gid){
        .raw = {local[8] ^ 2, local[9], local[10], local[13], local[14], local[15]}};
    entries[0].gid_type = IBV_GID_TYPE_IB;
    return 1;
}
