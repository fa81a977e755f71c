/* A link: the connections between the two sides of a case, with one completion queue and the
 * memory that their messages pass through. Traffic loops see nothing else of RDMA. */
#pragma once

#include "model/peers.h"

enum link_setup {
    SETUP_VERBS, /* the sides trade addresses as peers, and move their queue pairs themselves */
    SETUP_CM,    /* rdma_cm connects them */
};

struct link_spec {
    enum link_setup setup;
    uint32_t connections;
    uint32_t send_depth, receive_depth; /* of each connection; the device may grant less */
    uint32_t inline_size;               /* likewise */
    bool events;                        /* sleep on a completion channel instead of polling */
    bool server_sends_first;
};

/* Always a good one: any other status is link_wait()'s error. */
struct completion {
    bool arrival; /* else a send has completed */
    uint32_t connection;
    uint32_t slot;
    uint32_t length; /* of an arrival */
};

struct link;

/* Creates nothing on the device yet. `side` outlives the link. */
struct link *link_new(const struct side *side) NEVER_NULL;
/* Connects to the other side, and records in the outcome the settings that the driver applied. */
bool link_open(struct link *link, const struct link_spec *spec, struct error *error);
/* The spec, with what the device granted. */
const struct link_spec *link_granted(const struct link *link);
bool link_map_slots(struct link *link, size_t slots, size_t message_size, struct error *error);
uint8_t *link_slot(const struct link *link, uint32_t slot);

/* Every send is signalled. The caller stays within the granted depths. */
bool link_send(struct link *link, uint32_t connection, uint32_t slot, struct error *error);
bool link_receive(struct link *link, uint32_t connection, uint32_t slot, struct error *error);
/* The next completion. An error's message ends so that " while waiting for ..." can follow. */
bool link_wait(struct link *link, struct completion *completion, struct error *error);

/* Meets the other side once both are done, checks that nothing else arrived, and disconnects. */
bool link_finish(struct link *link, struct error *error);
/* After a failure: replaces `error` if the port turns out to be down. Requests fail a
 * moment before the kernel says so. */
void link_recheck_port(struct link *link, struct error *error);
void link_free(struct link *link);
