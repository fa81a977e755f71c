/* A link's slots: where they lie, and telling the other side of them. */
#include <inttypes.h>

#include "rdma/link_private.h"

/* A whole cache line, so that the message behind it starts on one. */
static size_t headroom(const struct link *link)
{
    return link_is(link, TRANSPORT_UD) ? memory_stride(ROUTE_HEADER) : 0;
}

size_t link_slot_stride(const struct link *link, size_t message_size)
{
    return memory_stride(headroom(link) + message_size);
}

bool link_map_slots(struct link *link, size_t slots, size_t message_size, struct error *error)
{
    if (link->port.max_msg_sz && message_size > link->port.max_msg_sz)
        return FAIL_AS(error, CAUSE_UNSUPPORTED, "the port's largest message is %s",
                       units_size(link->port.max_msg_sz).text);
    link->message_size = (uint32_t)message_size;
    int access = link_remote_access(link) | (link->spec.relaxed ? IBV_ACCESS_RELAXED_ORDERING : 0);
    return memory_open(&link->memory, link->pd, slots, link_slot_stride(link, message_size), access,
                       error);
}

uint8_t *link_slot(const struct link *link, uint32_t slot)
{
    return memory_slot(&link->memory, slot) + headroom(link);
}

struct remote_slot link_share_slot(const struct link *link, uint32_t slot)
{
    return (struct remote_slot){(uintptr_t)link_slot(link, slot), link->memory.region->rkey};
}

struct remote_slot link_remote_slot(const struct link *link, struct remote_slot first, size_t count)
{
    return (struct remote_slot){first.address + count * link->memory.stride, first.key};
}

bool link_trade_slot(const struct link *link, const char *step, uint32_t slot,
                     struct remote_slot *theirs, struct error *error)
{
    /* As text: an address may have more bits than a JSON number keeps. */
    char text[32], *key;
    struct remote_slot mine = link_share_slot(link, slot);
    snprintf(text, sizeof(text), "%" PRIx64 " %" PRIx32, mine.address, mine.key);
    cJSON *told = side_exchange(link->side, step, cJSON_CreateString(text), error);
    if (!told)
        return false;
    theirs->address = strtoull(json_as_text(told), &key, 16);
    theirs->key = (uint32_t)strtoul(key, NULL, 16);
    cJSON_Delete(told);
    return true;
}
