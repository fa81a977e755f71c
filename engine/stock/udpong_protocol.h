/* The stock udpong's protocol. Each datagram begins with an operation, the client's id, a sequence
 * number, a spare byte and a big-endian value. The server returns all but those of OP_DATA. */
#pragma once

#include <stdint.h>

enum udpong_operation {
    OP_LOGIN, /* returned with an id */
    OP_START,
    OP_DATA,
    OP_ECHO,
    OP_END /* returned with the number of datagrams since the start */
};

enum {
    UDPONG_HEADER = 4,
    UDPONG_CONTROL = 16 /* the size of all but data and echoes */
};

struct udpong_control {
    uint8_t operation, id, number, spare;
    uint32_t value;
    uint8_t rest[UDPONG_CONTROL - UDPONG_HEADER - sizeof(uint32_t)];
};
