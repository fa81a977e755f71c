#include "rdma/qp_post.h"

#include <errno.h>
#include <string.h>

#include "rdma/device.h"
#include "rdma/qp_set_state.h"
#include "rdma/qp_slots.h"

/* The immediate data carries what qp_set_identify_arrival() could not tell from the completion
 * alone: the message's number, or which XRC client sent it. */
static void set_opcode_and_target(const struct qp_set *qps, const struct request *request,
                                  struct ibv_send_wr *wr)
{
    const struct connection *connection = &qps->connections[request->connection];
    const struct worker_job *job = qps->side->job;
    if (qp_set_uses(qps, TRANSPORT_UD)) {
        wr->wr.ud.ah = connection->ah;
        wr->wr.ud.remote_qpn = connection->remote_qpn;
        wr->wr.ud.remote_qkey = connection->remote_qkey;
    } else if (qp_set_uses(qps, TRANSPORT_XRC)) {
        wr->qp_type.xrc.remote_srqn = connection->remote_srqn;
    }

    if (request->operation == OPERATION_ATOMIC) {
        wr->opcode =
            request->compare_and_swap ? IBV_WR_ATOMIC_CMP_AND_SWP : IBV_WR_ATOMIC_FETCH_AND_ADD;
        wr->wr.atomic.remote_addr = request->remote.address;
        wr->wr.atomic.rkey = request->remote.rkey;
        wr->wr.atomic.compare_add =
            request->compare_and_swap ? request->expected : request->operand;
        wr->wr.atomic.swap = request->compare_and_swap ? request->operand : 0;
    } else if (request->operation != OPERATION_SEND) {
        wr->opcode = request->operation == OPERATION_READ ? IBV_WR_RDMA_READ : IBV_WR_RDMA_WRITE;
        wr->wr.rdma.remote_addr = request->remote.address;
        wr->wr.rdma.rkey = request->remote.rkey;
    } else if (qps->numbered) {
        wr->opcode = IBV_WR_SEND_WITH_IMM;
        wr->imm_data = htobe32((uint32_t)request->sequence ^ job->seed);
    } else if (qp_set_uses(qps, TRANSPORT_XRC) && qps->layout.first_connection > 0) {
        wr->opcode = IBV_WR_SEND_WITH_IMM;
        wr->imm_data = htobe32(qps->layout.first_connection);
    }
}

static void fill_wr(const struct qp_set *qps, const struct request *request, struct ibv_send_wr *wr,
                    struct ibv_sge *sge)
{
    *wr = (struct ibv_send_wr){
        .wr_id = make_wr_id(false, request->connection, request->slot),
        .sg_list = sge,
        .opcode = IBV_WR_SEND,
        .send_flags = request->signal_last_only ? 0 : IBV_SEND_SIGNALED,
    };
    *sge = (struct ibv_sge){0};
    /* A message of no bytes has no scatter entry. */
    if (request->length > 0) {
        *sge = (struct ibv_sge){(uintptr_t)qp_set_slot(qps, request->slot), request->length,
                                qps->memory.mr->lkey};
        wr->num_sge = 1;
        if (request->length <= qps->spec.inline_size &&
            (request->operation == OPERATION_SEND || request->operation == OPERATION_WRITE))
            wr->send_flags |= IBV_SEND_INLINE;
    }
    set_opcode_and_target(qps, request, wr);
}

/* Derives the batch's other work requests from the first. They differ only in their slots and
 * sequences. */
static void fill_batch(const struct qp_set *qps, const struct request *request,
                       struct ibv_send_wr *wrs, struct ibv_sge *sges)
{
    const uint64_t stride = qps->memory.stride,
                   remote_stride = request->operation == OPERATION_SEND ? 0 : stride;
    const uint32_t extra = request->extra;
    for (uint32_t i = 1; i <= extra; i++) {
        /* The members from bind_mw on are for operations that are never posted here. */
        memcpy(&wrs[i], wrs, offsetof(struct ibv_send_wr, bind_mw));
        wrs[i].wr_id += i;
        wrs[i].next = &wrs[i + 1];
        wrs[i].sg_list = &sges[i];
        wrs[i].wr.rdma.remote_addr += i * remote_stride;
        sges[i] = *sges;
        sges[i].addr += i * stride;
    }
    wrs->next = &wrs[1];
    wrs[extra].next = NULL;
    for (uint32_t i = 1; wrs->opcode == IBV_WR_SEND_WITH_IMM && qps->numbered && i <= extra; i++)
        wrs[i].imm_data = htobe32((uint32_t)(request->sequence + i) ^ qps->side->job->seed);
}

bool qp_set_post(struct qp_set *qps, const struct request *request, struct error *error)
{
    const struct connection *connection = &qps->connections[request->connection];
    if (qp_set_uses(qps, TRANSPORT_UD) && !connection->ah)
        return FAIL(error, "nothing arrived on connection %u, so it cannot be answered",
                    request->connection + 1);

    struct ibv_sge sges[MAX_BATCH];
    struct ibv_send_wr wrs[MAX_BATCH], *bad_wr;
    fill_wr(qps, request, wrs, sges);
    if (request->extra)
        fill_batch(qps, request, wrs, sges);
    wrs[request->extra].send_flags |= IBV_SEND_SIGNALED;
    int status = ibv_post_send(connection->qp, wrs, &bad_wr);
    return status == 0 || FAIL_ERRNO(error, status < 0 ? errno : status, "post a send");
}

bool qp_set_post_recvs(struct qp_set *qps, uint32_t queue, uint32_t slot, uint32_t count,
                       struct error *error)
{
    struct ibv_sge sges[MAX_BATCH], sge = {0};
    struct ibv_recv_wr wrs[MAX_BATCH], *bad_wr;
    if (qps->message_size > 0) {
        uint32_t header = qp_set_uses(qps, TRANSPORT_UD) ? GRH_SIZE : 0;
        sge = (struct ibv_sge){(uintptr_t)qp_set_slot(qps, slot) - header,
                               header + qps->message_size, qps->memory.mr->lkey};
    }
    uint64_t id = make_wr_id(true, queue, slot), stride = qps->memory.stride;
    for (uint32_t i = 0; i < count; i++, sge.addr += stride) {
        sges[i] = sge;
        wrs[i] = (struct ibv_recv_wr){id + i, &wrs[i + 1], &sges[i], sge.length > 0};
    }
    wrs[count - 1].next = NULL;
    int status = qps->srq ? ibv_post_srq_recv(qps->srq, wrs, &bad_wr)
                          : ibv_post_recv(qps->connections[queue].qp, wrs, &bad_wr);
    return status == 0 || FAIL_ERRNO(error, status < 0 ? errno : status, "post a receive");
}
