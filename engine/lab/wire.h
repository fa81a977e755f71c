/* The lab's fabric: an Ethernet switch between the guests' sockets, which can be told to
 * misbehave. It lasts as long as the keeper. */
#pragma once

#include <event2/event.h>

#include "lab/capture.h"
#include "lab/fault.h"

/* The address of the guest of that number. */
#define WIRE_MAC_FORMAT "52:54:00:fa:00:%02x"

struct wire;

/* The keeper changes these at any time. */
struct wire_settings {
    struct faults standing; /* until they are replaced */
    struct faults of_run;   /* on top of those, for one run */
    struct capture *capture;
};

struct wire *wire_new(struct event_base *loop) NEVER_NULL;
/* Takes the socket, on which QEMU sends each frame after its length in four big-endian bytes. */
void wire_plug(struct wire *wire, int guest, int fd);
struct wire_settings *wire_settings(struct wire *wire);
