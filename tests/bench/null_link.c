/* The bandwidth loop over a device that completes everything at once. The real pipeline and link
 * run down to libibverbs' calls; the linker puts the functions here in place of connecting,
 * registering and the notes. All that stands in is named null_* or __wrap_*, so that a profile can
 * leave it out.
 *
 * usage: bench_null_link write|read|receive COUNT      prints the nanoseconds for each message */
#include <stdio.h>
#include <string.h>

#include "base/clock.h"
#include "rdma/link_private.h"
#include "suite/suite.h"
#include "traffic/pipeline.h"
#include "traffic/words.h"

enum {
    SIZE = 4096,
    RING = 1024
};

static struct {
    struct pipeline line;
    struct ibv_context context;
    struct ibv_device device;
    struct ibv_cq cq;
    struct ibv_qp qp;
    struct ibv_mr region;
    uint64_t ids[RING];
    int64_t posted, polled, fetched, count;
    bool told;
} null;

/* As the other side's message would: only its ends are looked at. */
static inline __attribute__((always_inline)) void null_deliver(uint64_t id, int64_t sequence)
{
    const struct memory *memory = &null.line.link->memory;
    uint64_t *words = (uint64_t *)(memory->base + (uint32_t)id * memory->stride);
    uint64_t first = null.line.pipes->incoming + (uint64_t)sequence * MESSAGE_STEP;
#pragma GCC unroll 8
    for (size_t i = 0, last = SIZE / sizeof(*words) - SAMPLE_WORDS; i < SAMPLE_WORDS; i++) {
        words[i] = first + i * WORD_STEP;
        words[last + i] = first + (last + i) * WORD_STEP;
    }
}

static int null_post_send(struct ibv_qp *qp, struct ibv_send_wr *work, struct ibv_send_wr **refused)
{
    (void)qp, (void)refused;
    for (; work; work = work->next) {
        if (work->opcode == IBV_WR_RDMA_READ) {
            null_deliver(work->wr_id, null.fetched);
            null.fetched = null.fetched + 1 < null.line.room ? null.fetched + 1 : 0;
        }
        if (work->send_flags & IBV_SEND_SIGNALED)
            null.ids[null.posted++ % RING] = work->wr_id;
    }
    return 0;
}

static int null_post_recv(struct ibv_qp *qp, struct ibv_recv_wr *work, struct ibv_recv_wr **refused)
{
    (void)qp, (void)refused;
    for (; work && null.posted < null.count; work = work->next)
        null.ids[null.posted++ % RING] = work->wr_id;
    return 0;
}

static int null_poll_cq(struct ibv_cq *cq, int room, struct ibv_wc *done)
{
    (void)cq;
    int count = 0;
    for (; count < room && null.polled < null.posted; count++, null.polled++) {
        done[count].wr_id = null.ids[null.polled % RING];
        done[count].byte_len = SIZE;
        if (null.line.is_target)
            null_deliver(done[count].wr_id, null.polled);
    }
    return count;
}

static cJSON *null_gather(struct peers *peers, const char *step, cJSON *mine, struct error *error)
{
    (void)peers, (void)step, (void)error;
    cJSON *both = cJSON_CreateArray();
    json_push(both, cJSON_Duplicate(mine, true));
    json_push(both, mine);
    return both;
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
__typeof__(link_open) __wrap_link_open;
__typeof__(memory_open) __wrap_memory_open, __real_memory_open;
__typeof__(notes_open) __wrap_notes_open;
__typeof__(notes_tell) __wrap_notes_tell;
__typeof__(notes_wait) __wrap_notes_wait;
__typeof__(notes_are_through) __wrap_notes_are_through;

bool __wrap_link_open(struct link *link, uint32_t send_depth, uint32_t receive_depth,
                      struct error *error)
{
    (void)error;
    null.context = (struct ibv_context){
        &null.device,
        .ops = {.poll_cq = null_poll_cq, .post_send = null_post_send, .post_recv = null_post_recv}};
    link->context = null.cq.context = null.qp.context = &null.context;
    link->cq = &null.cq;
    link->connections->qp = &null.qp;
    link->spec.send_depth = send_depth;
    link->spec.receive_depth = receive_depth;
    return true;
}

bool __wrap_memory_open(struct memory *memory, struct ibv_pd *pd, size_t slots, size_t message_size,
                        int access, struct error *error)
{
    memory->region = &null.region;
    return __real_memory_open(memory, pd, slots, message_size, access, error);
}

struct notes *__wrap_notes_open(struct rig *rig, struct error *error)
{
    (void)error;
    return (struct notes *)rig;
}

bool __wrap_notes_tell(struct notes *notes, uint32_t connection, const struct note *note,
                       bool *sent, struct error *error)
{
    (void)notes, (void)connection, (void)note, (void)error;
    return *sent = true;
}

/* The sender's one note is its last. */
bool __wrap_notes_wait(struct notes *notes, int64_t timeout, struct completion *completion,
                       struct note *note, struct error *error)
{
    (void)notes, (void)timeout, (void)error;
    bool due = !null.told && null.polled == null.count;
    *completion = (struct completion){.kind = due ? COMPLETED_ARRIVAL : COMPLETED_NOTHING};
    *note = (struct note){null.count, .last = true};
    null.told |= due;
    return true;
}

bool __wrap_notes_are_through(const struct notes *notes)
{
    return notes != NULL;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    bool receives = strcmp(argv[1], "receive") == 0;
    const struct test *test = receives                       ? &test_ib_send_bw
                              : strcmp(argv[1], "read") == 0 ? &test_ib_read_bw
                                                             : &test_ib_write_bw;
    static struct worker_job job;
    static struct outcome outcome = {0};
    static struct heartbeat heartbeat;
    static struct side side = {&job, NULL, {10 * SECOND, &heartbeat, -1}, &outcome};
    static struct peers peers = {null_gather};
    side.peers = &peers;
    job.side = receives ? SIDE_SERVER : SIDE_CLIENT;
    test_defaults(test, &job.params);
    job.params.value[PARAM_SIZE] = SIZE;
    job.params.value[PARAM_COUNT] = null.count = strtoll(argv[2], NULL, 10);
    static struct rig rig = {.side = &side};
    rig.spec = test_spec(test, &job.params);
    rig.link = link_new(&side, &rig.spec);

    struct error error;
    bool ok = pipeline_open(&null.line, &rig, 1, STEP_START, &error);
    null.line.started_at = clock_now();
    if (!ok || !pipeline_run(&null.line, &error)) {
        print_error("%s", error.message);
        return 1;
    }
    printf("%.1f\n", (double)(clock_now() - null.line.started_at) / (double)null.count);
    return outcome.counts.sent + outcome.counts.received != null.count;
}
