/* Posting work on a link's slots. */
#include <errno.h>
#include <string.h>

#include "rdma/link_private.h"

/* The immediate data says what link_identify() could not tell from the completion alone. */
static void address(const struct link *link, const struct request *request,
                    struct ibv_send_wr *work)
{
    const struct connection *connection = &link->connections[request->connection];
    const struct worker_job *job = link->side->job;
    if (link_is(link, TRANSPORT_UD)) {
        work->wr.ud.ah = connection->handle;
        work->wr.ud.remote_qpn = connection->remote_qpn;
        work->wr.ud.remote_qkey = connection->remote_qkey;
    } else if (link_is(link, TRANSPORT_XRC)) {
        work->qp_type.xrc.remote_srqn = connection->remote_queue;
    }

    if (request->operation == OPERATION_ATOMIC) {
        work->opcode = request->swaps ? IBV_WR_ATOMIC_CMP_AND_SWP : IBV_WR_ATOMIC_FETCH_AND_ADD;
        work->wr.atomic.remote_addr = request->remote.address;
        work->wr.atomic.rkey = request->remote.key;
        work->wr.atomic.compare_add = request->swaps ? request->expected : request->operand;
        work->wr.atomic.swap = request->swaps ? request->operand : 0;
    } else if (request->operation != OPERATION_SEND) {
        work->opcode = request->operation == OPERATION_READ ? IBV_WR_RDMA_READ : IBV_WR_RDMA_WRITE;
        work->wr.rdma.remote_addr = request->remote.address;
        work->wr.rdma.rkey = request->remote.key;
    } else if (link_is_numbered(link)) {
        work->opcode = IBV_WR_SEND_WITH_IMM;
        work->imm_data = htobe32((uint32_t)request->sequence ^ job->seed);
    } else if (link_is(link, TRANSPORT_XRC) && link->layout.first_connection > 0) {
        work->opcode = IBV_WR_SEND_WITH_IMM;
        work->imm_data = htobe32(link->layout.first_connection);
    }
}

static void describe(const struct link *link, const struct request *request,
                     struct ibv_send_wr *work, struct ibv_sge *piece)
{
    *work = (struct ibv_send_wr){
        .wr_id = request_id(false, request->connection, request->slot),
        .sg_list = piece,
        .opcode = IBV_WR_SEND,
        .send_flags = request->quiet ? 0 : IBV_SEND_SIGNALED,
    };
    *piece = (struct ibv_sge){0};
    /* A message of no bytes has no scatter entry. */
    if (request->length > 0) {
        *piece = (struct ibv_sge){(uintptr_t)link_slot(link, request->slot), request->length,
                                  link->memory.region->lkey};
        work->num_sge = 1;
        if (request->length <= link->spec.inline_size &&
            (request->operation == OPERATION_SEND || request->operation == OPERATION_WRITE))
            work->send_flags |= IBV_SEND_INLINE;
    }
    address(link, request, work);
}

/* The rest differ from the first only in where and which they are. */
static void continue_run(const struct link *link, const struct request *request,
                         struct ibv_send_wr *works, struct ibv_sge *pieces)
{
    const uint64_t stride = link->memory.stride,
                   further = request->operation == OPERATION_SEND ? 0 : stride;
    const uint32_t more = request->more;
    for (uint32_t i = 1; i <= more; i++) {
        /* What follows is for operations that no link has. */
        memcpy(&works[i], works, offsetof(struct ibv_send_wr, bind_mw));
        works[i].wr_id += i;
        works[i].next = &works[i + 1];
        works[i].sg_list = &pieces[i];
        works[i].wr.rdma.remote_addr += i * further;
        pieces[i] = *pieces;
        pieces[i].addr += i * stride;
    }
    works->next = &works[1];
    works[more].next = NULL;
    for (uint32_t i = 1;
         works->opcode == IBV_WR_SEND_WITH_IMM && link_is_numbered(link) && i <= more; i++)
        works[i].imm_data = htobe32((uint32_t)(request->sequence + i) ^ link->side->job->seed);
}

bool link_post(struct link *link, const struct request *request, struct error *error)
{
    const struct connection *connection = &link->connections[request->connection];
    if (link_is(link, TRANSPORT_UD) && !connection->handle)
        return FAIL(error, "nothing arrived on connection %u, so it cannot be answered",
                    request->connection + 1);

    struct ibv_sge pieces[LINK_RUN];
    struct ibv_send_wr works[LINK_RUN], *refused;
    describe(link, request, works, pieces);
    if (request->more)
        continue_run(link, request, works, pieces);
    works[request->more].send_flags |= IBV_SEND_SIGNALED;
    int status = ibv_post_send(connection->qp, works, &refused);
    return status == 0 || FAIL_ERRNO(error, status < 0 ? errno : status, "post a send");
}

bool link_receive_run(struct link *link, uint32_t queue, uint32_t slot, uint32_t count,
                      struct error *error)
{
    struct ibv_sge pieces[LINK_RUN], piece = {0};
    struct ibv_recv_wr works[LINK_RUN], *refused;
    if (link->message_size > 0) {
        uint32_t header = link_is(link, TRANSPORT_UD) ? ROUTE_HEADER : 0;
        piece = (struct ibv_sge){(uintptr_t)link_slot(link, slot) - header,
                                 header + link->message_size, link->memory.region->lkey};
    }
    uint64_t id = request_id(true, queue, slot), stride = link->memory.stride;
    for (uint32_t i = 0; i < count; i++, piece.addr += stride) {
        pieces[i] = piece;
        works[i] = (struct ibv_recv_wr){id + i, &works[i + 1], &pieces[i], piece.length > 0};
    }
    works[count - 1].next = NULL;
    int status = link->shared ? ibv_post_srq_recv(link->shared, works, &refused)
                              : ibv_post_recv(link->connections[queue].qp, works, &refused);
    return status == 0 || FAIL_ERRNO(error, status < 0 ? errno : status, "post a receive");
}
