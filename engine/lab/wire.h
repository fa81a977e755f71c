/* The lab's fabric: an Ethernet switch between all ports of all rails, which can be told to
 * misbehave. It lasts as long as the keeper. */
#pragma once

#include <event2/event.h>

#include "lab/capture.h"
#include "lab/fault.h"

/* A port's address, from its rail and its guest. */
#define WIRE_MAC_FORMAT "52:54:00:fa:%02x:%02x"

struct wire;

/* The keeper changes these at any time. */
struct wire_settings {
    struct faults standing; /* until they are replaced */
    struct faults of_run;   /* on top of those, for one run */
    struct capture *capture;
};

struct wire *wire_new(struct event_base *loop, struct lab_size size) NEVER_NULL;
/* Takes the socket, on which QEMU sends each frame after its length in four big-endian bytes. */
void wire_plug(struct wire *wire, struct lab_port port, int fd);
struct wire_settings *wire_settings(struct wire *wire);
