/* A link: one side's connections to the others, with one completion queue and the memory that
 * their messages pass through. Traffic loops see nothing else of RDMA.
 *
 * Messages leave on a connection and arrive on a lane, through a receive queue. Most links have as
 * many of each. With a shared receive queue there is one queue; in a multicast group each queue has
 * a lane from each of the sender's connections. */
#pragma once

#include "model/peers.h"
#include "model/shape.h"

struct link_spec {
    struct shape shape;
    bool shared_queue;  /* XRC has one in any case */
    bool events;        /* sleep on a completion channel instead of polling */
    bool polls_first;   /* but only after a short while */
    bool remote_access; /* the other side may read and write the slots */
    bool relaxed;       /* a message's bytes may land in any order */
    bool both_start;    /* either side may be the first to send */
    bool timed_steps;   /* the client reports how long each step of its life took */
    bool in_runs;       /* a completion may stand for several arrivals */
    bool probe;         /* its second connection has no class or SL; a neighbour gets one try */
    /* The device may grant less of these. */
    uint32_t send_depth;    /* of each connection */
    uint32_t receive_depth; /* of each queue */
    uint32_t inline_size;
    uint32_t read_depth; /* reads and atomics on the wire at once; 0 for no more than one */
};

struct link_layout {
    uint32_t connections, queues, lanes;
    uint32_t lanes_per_queue;
    uint32_t first_connection; /* the server's number for this side's first */
};

/* Where a slot is, for the other side's reads and writes. */
struct remote_slot {
    uint64_t address;
    uint32_t key;
};

enum {
    LINK_RUN = 32
};

struct request {
    enum operation operation;
    uint32_t connection, slot, length;
    /* On a lossy link its low 32 bits travel beside the message. It may be SEQUENCE_PROBE. */
    int64_t sequence;
    struct remote_slot remote;
    /* It stands for so many more, up to LINK_RUN - 1, with the next slots on both sides and the
     * next sequences. If `quiet`, only the last has a completion, which tells of the others too. */
    uint32_t more;
    bool quiet;
    /* An atomic adds `operand`; or with `swaps`, stores it if it finds `expected`. */
    bool swaps;
    uint64_t operand, expected;
};

#define SEQUENCE_PROBE INT64_C(0xffffffff)

/* Always a good one: any other status is link_wait()'s error. */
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
    uint32_t more;    /* under `in_runs`: arrivals just like it, in the next slots */
    int64_t sequence; /* UNSET where messages arrive in order */
};

struct link;

/* Creates nothing on the device yet. `side` outlives the link. */
struct link *link_new(const struct side *side, const struct link_spec *spec) NEVER_NULL;
const struct link_layout *link_layout(const struct link *link);
/* Connects to the other sides, and records in the outcome the settings that the driver applied. */
bool link_open(struct link *link, uint32_t send_depth, uint32_t receive_depth, struct error *error);
/* Meets the others at STEP_START, once the receives are posted. A stock program sends as soon as it
 * is connected, so only now is it. */
bool link_start(struct link *link, struct error *error);
/* Before link_open(), on an rdma_cm server whose client is a stock program: listens, waits for the
 * first request, and brings its addresses to STEP_PLACED. */
bool link_await_client(struct link *link, struct error *error);
/* Whether a message carries its number, so that a lost one can be told. */
bool link_is_numbered(const struct link *link);
/* The spec, with what the device granted. */
const struct link_spec *link_granted(const struct link *link);

/* The memory that one slot takes. */
size_t link_slot_stride(const struct link *link, size_t message_size);
bool link_map_slots(struct link *link, size_t slots, size_t message_size, struct error *error);
uint8_t *link_slot(const struct link *link, uint32_t slot);
/* Meets the other side at `step`. Each tells where one of its slots is; the rest follow that. */
bool link_trade_slot(const struct link *link, const char *step, uint32_t slot,
                     struct remote_slot *theirs, struct error *error);
struct remote_slot link_share_slot(const struct link *link, uint32_t slot);
/* The slot that is `count` slots further on. */
struct remote_slot link_remote_slot(const struct link *link, struct remote_slot first,
                                    size_t count);

/* The caller stays within the granted depths. */
bool link_post(struct link *link, const struct request *request, struct error *error);
/* Posts `count` receives, up to LINK_RUN, for the slots from `slot` on. */
bool link_receive_run(struct link *link, uint32_t queue, uint32_t slot, uint32_t count,
                      struct error *error);

static inline bool link_receive(struct link *link, uint32_t queue, uint32_t slot,
                                struct error *error)
{
    return link_receive_run(link, queue, slot, 1, error);
}

#define NO_TIMEOUT INT64_C(0)
#define FULL_TIMEOUT INT64_MAX
/* The next completion, or nothing after `timeout`; with FULL_TIMEOUT, the case's timeout is an
 * error. An error's message ends so that " while waiting for ..." can follow. */
bool link_wait(struct link *link, int64_t timeout, struct completion *completion,
               struct error *error);

/* The same, but it also ends, with nothing, once the other side has changed `*byte` from `before`.
 */
bool link_wait_for_write(struct link *link, const volatile uint8_t *byte, uint8_t before,
                         struct completion *completion, struct error *error);

/* The DSCP in a datagram's header, or -1 on a fabric that has none. */
int link_arrived_dscp(const struct link *link, const struct completion *arrival);

/* Once no side has anything in flight: checks for bad news, meets the others, and disconnects. */
bool link_finish(struct link *link, struct error *error);
/* When that began; or now, if it did not or `link` is NULL. */
int64_t link_quiet_since(const struct link *link);
void link_free(struct link *link);
