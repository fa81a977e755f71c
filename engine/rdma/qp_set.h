/* A link: one side's connections to the others, with one completion queue and the memory that
 * their messages pass through. Traffic loops see nothing else of RDMA.
 *
 * Messages leave on a connection and arrive on a lane, through a receive queue. Most links have as
 * many of each. With a shared receive queue there is one queue; in a multicast group each queue has
 * a lane from each of the sender's connections. */
#pragma once

#include "model/peers.h"
#include "model/shape.h"

struct qp_set_spec {
    struct shape shape;
    bool uses_srq;         /* XRC has one in any case */
    bool events;           /* sleep on a completion channel instead of polling */
    bool spins_first;      /* but only after a short while */
    bool remote_access;    /* the other side may read and write the slots */
    bool relaxed_ordering; /* a message's bytes may land in any order */
    bool either_starts;    /* either side may be the first to send */
    bool timed_steps;      /* the client reports how long each step of its life took */
    bool batches_arrivals; /* a completion may stand for several arrivals */
    bool probe;            /* its second connection has no class or SL; a neighbour gets one try */
    /* The device may grant less of these. */
    uint32_t send_depth;    /* of each connection */
    uint32_t receive_depth; /* of each queue */
    uint32_t inline_size;
    uint32_t read_depth; /* reads and atomics on the wire at once; 0 for no more than one */
};

struct qp_set_layout {
    uint32_t connections, queues, rx_streams;
    uint32_t rx_streams_per_queue;
    uint32_t first_connection; /* the server's number for this side's first */
};

enum {
    MAX_BATCH = 32
};

struct request {
    enum operation operation;
    uint32_t connection, slot, length;
    /* On a lossy link its low 32 bits travel beside the message. It may be SEQUENCE_PROBE. */
    int64_t sequence;
    struct remote_slot remote;
    /* It stands for so many more, up to MAX_BATCH - 1, with the next slots on both sides and the
     * next sequences. If `signal_last_only`, only the last has a completion, which tells of the
     * others too. */
    uint32_t extra;
    bool signal_last_only;
    /* An atomic adds `operand`; or with `swaps`, stores it if it finds `expected`. */
    bool swaps;
    uint64_t operand, expected;
};

#define SEQUENCE_PROBE INT64_C(0xffffffff)

/* Always a good one: any other status is qp_set_wait()'s error. */
struct completion {
    enum {
        COMPLETED_REQUEST,
        COMPLETED_ARRIVAL,
        COMPLETED_NOTHING, /* the caller's patience ran out */
    } kind;
    uint32_t connection; /* of a request; an arrival's lane */
    uint32_t slot;
    /* Of an arrival: */
    uint32_t queue, length;
    uint32_t extra;   /* under `batches_arrivals`: arrivals just like it, in the next slots */
    int64_t sequence; /* UNSET where messages arrive in order */
};

struct qp_set;

/* Creates nothing on the device yet. `side` outlives the link. */
struct qp_set *qp_set_new(const struct side *side, const struct qp_set_spec *spec) NEVER_NULL;
const struct qp_set_layout *qp_set_layout(const struct qp_set *qps);
/* Connects to the other sides, and records in the outcome the settings that the driver applied. */
bool qp_set_open(struct qp_set *qps, uint32_t send_depth, uint32_t receive_depth,
                 struct error *error);
/* Meets the others at STEP_START, once the receives are posted. A stock program sends as soon as it
 * is connected, so only now is it. */
bool qp_set_start(struct qp_set *qps, struct error *error);
/* Before qp_set_open(), on an rdma_cm server whose client is a stock program: listens, waits for
 * the first request, and brings its addresses to STEP_PLACED. */
bool cm_await_first_client(struct qp_set *qps, struct error *error);
/* Whether a message carries its number, so that a lost one can be told. */
bool qp_set_is_numbered(const struct qp_set *qps);
/* The spec, with what the device granted. */
const struct qp_set_spec *qp_set_granted(const struct qp_set *qps);

/* The memory that one slot takes. */
size_t qp_set_slot_stride(const struct qp_set *qps, size_t message_size);
bool qp_set_map_slots(struct qp_set *qps, size_t slots, size_t message_size, struct error *error);
uint8_t *qp_set_slot(const struct qp_set *qps, uint32_t slot);
/* Meets the other side at `step`. Each tells where one of its slots is; the rest follow that. */
bool qp_set_exchange_slot(const struct qp_set *qps, const char *step, uint32_t slot,
                          struct remote_slot *theirs, struct error *error);
struct remote_slot qp_set_export_slot(const struct qp_set *qps, uint32_t slot);
/* The slot that is `count` slots further on. */
struct remote_slot qp_set_remote_slot(const struct qp_set *qps, struct remote_slot first,
                                      size_t count);

/* The caller stays within the granted depths. */
bool qp_set_post(struct qp_set *qps, const struct request *request, struct error *error);
/* Posts `count` receives, up to MAX_BATCH, for the slots from `slot` on. */
bool qp_set_post_recvs(struct qp_set *qps, uint32_t queue, uint32_t slot, uint32_t count,
                       struct error *error);

static inline bool qp_set_post_recv(struct qp_set *qps, uint32_t queue, uint32_t slot,
                                    struct error *error)
{
    return qp_set_post_recvs(qps, queue, slot, 1, error);
}

#define NO_TIMEOUT INT64_C(0)
#define FULL_TIMEOUT INT64_MAX
/* The next completion, or nothing after `timeout`; with FULL_TIMEOUT, the case's timeout is an
 * error. An error's message ends so that " while waiting for ..." can follow. */
bool qp_set_wait(struct qp_set *qps, int64_t timeout, struct completion *completion,
                 struct error *error);

/* The same, but it also ends, with nothing, once the other side has changed `*byte` from `before`.
 */
bool qp_set_wait_for_write(struct qp_set *qps, const volatile uint8_t *byte, uint8_t before,
                           struct completion *completion, struct error *error);

/* The DSCP in a datagram's header, or -1 on a fabric that has none. */
int qp_set_arrived_dscp(const struct qp_set *qps, const struct completion *arrival);

/* Once no side has anything in flight: checks for bad news, meets the others, and disconnects. */
bool qp_set_finish(struct qp_set *qps, struct error *error);
/* When that began; or now, if it did not or `qps` is NULL. */
int64_t qp_set_quiet_since(const struct qp_set *qps);
void qp_set_free(struct qp_set *qps);
