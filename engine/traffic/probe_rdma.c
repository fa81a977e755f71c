/* Sounding a path with RDMA datagrams, set up by verbs alone. */
#include "traffic/sounding.h"
#include "traffic/traffic.h"

enum {
    SEND_SLOT = LARGEST_VOLLEY,
    /* UDP, BTH, DETH, immediate data and ICRC. */
    ROCE_HEADERS = 8 + 12 + 8 + 4 + 4,
    /* More than any number of duplicates that a volley's time can bring. */
    INBOX = 2 * LARGEST_VOLLEY
};

struct datagram_medium {
    struct medium medium; /* first, so that one points to the other */
    struct link *link;
    /* Those that came while a send was awaited. */
    struct sighting inbox[INBOX];
    size_t taken, count;
};

static bool take(struct datagram_medium *self, int64_t timeout, struct completion *completion,
                 struct error *error)
{
    if (!link_wait(self->link, timeout, completion, error))
        return false;
    if (completion->kind != COMPLETED_ARRIVAL)
        return true;
    if (self->count - self->taken < INBOX)
        self->inbox[self->count++ % INBOX] =
            (struct sighting){completion->sequence, link_arrived_dscp(self->link, completion)};
    return link_receive(self->link, completion->queue, completion->slot, error);
}

static bool send_datagram(struct medium *medium, int64_t tag, int size, bool plain,
                          struct error *error)
{
    struct datagram_medium *self = (struct datagram_medium *)medium;
    struct request request = {
        .connection = plain, .slot = SEND_SLOT, .length = (uint32_t)size, .sequence = tag};
    if (!link_post(self->link, &request, error))
        return false;
    for (struct completion completion = {.kind = COMPLETED_NOTHING};
         completion.kind != COMPLETED_REQUEST;) {
        if (!take(self, FULL_TIMEOUT, &completion, error)) {
            error_note_wait(error, "a datagram to leave");
            return false;
        }
    }
    return true;
}

static bool receive_datagram(struct medium *medium, int64_t timeout, struct sighting *sighting,
                             struct error *error)
{
    struct datagram_medium *self = (struct datagram_medium *)medium;
    if (self->taken == self->count && !take(self, timeout, &(struct completion){0}, error))
        return false;
    *sighting = self->taken < self->count ? self->inbox[self->taken++ % INBOX]
                                          : (struct sighting){UNSET, -1};
    return true;
}

static bool run(struct rig *rig, struct error *error)
{
    const struct side *side = rig->side;
    const struct route *route = &side->job->route;
    struct datagram_medium self = {
        {send_datagram, receive_datagram, (int)side_param(side, PARAM_SIZE)}, .link = rig->link};
    if (!link_open(rig->link, 1, CLASSED_DATAGRAMS, error) ||
        !link_map_slots(rig->link, SEND_SLOT + 1, (size_t)self.medium.largest, error))
        return false;
    for (uint32_t slot = 0; slot < LARGEST_VOLLEY; slot++)
        if (!link_receive(rig->link, slot >= CLASSED_DATAGRAMS, slot, error))
            return false;

    struct probe_result probe_result = {0};
    if (route->gid.type == GID_ROCE_V2)
        probe_result.overhead = address_header_size(&route->gid.address) + ROCE_HEADERS;
    if (!sounding_run(side, &self.medium, &probe_result, error))
        return false;
    outcome_set_probe(side->outcome, &probe_result);
    return true;
}

const struct traffic traffic_probe_rdma = {run, .measures = 0};
