/* The lab's fabric: an Ethernet switch between all ports of all rails, which can be told to
 * misbehave. It lasts as long as the keeper. */
#pragma once

#include <event2/event.h>

#include "lab/capture.h"
#include "lab/fault.h"

/* A port's address, from its rail and its guest. */
#define NETWORK_MAC_FORMAT "52:54:00:fa:%02x:%02x"

struct network;

/* The keeper changes these at any time. */
struct network_settings {
    struct faults lab_faults; /* until they are replaced */
    struct faults run_faults; /* on top of those, for one run */
    struct capture *capture;
};

struct network *network_new(struct event_base *loop, struct lab_size size) NEVER_NULL;
/* Takes the socket, on which QEMU sends each frame after its length in four big-endian bytes. */
void network_plug(struct network *network, struct lab_port port, int fd);
struct network_settings *network_settings(struct network *network);
