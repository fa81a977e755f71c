/* RoCEv2 packets, as far as the wire's faults need to know them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Points into the frame. */
struct roce_packet {
    uint8_t *ip;
    size_t ip_header_length;
    size_t length; /* from the IP header to the end of the CRC */
    uint8_t *payload;
    size_t
        payload_length; /* of the user's data: 0 for acknowledgements and connection management */
};

/* False if the Ethernet frame holds anything else. */
bool roce_parse(struct roce_packet *packet, uint8_t *frame, size_t length);
/* Recomputes the invariant CRC, so that the receiver takes the packet as sound. */
void roce_seal(const struct roce_packet *packet);
