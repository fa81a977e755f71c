/* An iWARP device: it reports that type, has its MAC address for a GID, lets no server send first,
 * and flushes a queue pair whose other side has disconnected. */
#include "double.h"

static struct ibv_context_ops real;
static bool accepted, heard_from_client;

static int post_send(struct ibv_qp *qp, struct ibv_send_wr *wr, struct ibv_send_wr **bad_wr)
{
    if (accepted && !heard_from_client)
        return refuse(EPROTO, "the client sends first");
    return real.post_send(qp, wr, bad_wr);
}

static int poll_cq(struct ibv_cq *cq, int room, struct ibv_wc *completions)
{
    int count = real.poll_cq(cq, room, completions);
    for (int i = 0; i < count; i++)
        heard_from_client |= completions[i].opcode & IBV_WC_RECV;
    return count;
}

struct ibv_context *ibv_open_device(struct ibv_device *device)
{
    struct ibv_context *context = REAL(ibv_open_device)(device);
    if (!context)
        return NULL;
    device->transport_type = IBV_TRANSPORT_IWARP;
    real = context->ops;
    context->ops.post_send = post_send;
    context->ops.poll_cq = poll_cq;
    return context;
}

int rdma_accept(struct rdma_cm_id *id, struct rdma_conn_param *conn_param)
{
    accepted = true;
    return REAL(rdma_accept)(id, conn_param);
}

int rdma_get_cm_event(struct rdma_event_channel *channel, struct rdma_cm_event **event)
{
    int status = REAL(rdma_get_cm_event)(channel, event);
    if (status == 0 && (*event)->event == RDMA_CM_EVENT_DISCONNECTED && (*event)->id->qp)
        ibv_modify_qp((*event)->id->qp, &(struct ibv_qp_attr){.qp_state = IBV_QPS_ERR},
                      IBV_QP_STATE);
    return status;
}

ssize_t _ibv_query_gid_table(struct ibv_context *context, struct ibv_gid_entry *entries,
                             size_t max_entries, uint32_t flags, size_t entry_size)
{
    ssize_t count = REAL(_ibv_query_gid_table)(context, entries, max_entries, flags, entry_size);
    if (count <= 0)
        return count;
    /* Soft-RoCE's first GID is the link-local address, which is made from the MAC address. */
    const uint8_t *local = entries[0].gid.raw;
    entries[0].gid = (union ibv_gid){
        .raw = {local[8] ^ 2, local[9], local[10], local[13], local[14], local[15]}};
    entries[0].gid_type = IBV_GID_TYPE_IB;
    return 1;
}
