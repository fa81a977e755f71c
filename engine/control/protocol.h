/* What controllers, agents and workers agree on. docs/design.md lists the messages. */
#pragma once

#include "base/clock.h"
#include "base/units.h"

enum {
    PROTOCOL_VERSION = 3,
    DEFAULT_AGENT_PORT = 7470
};

#define MESSAGE_LIMIT (16 * MIB)

/* Each end of a channel sends a heartbeat every second, and gives up after this much silence. */
enum {
    SILENT_SECONDS = 10
};

/* Deadlines nest. A worker gives up on the fabric after the case's timeout. Its supervisor gives up
 * on the worker after one GRACE more, a side that waits for it after two, and the controller after
 * three. */
#define GRACE (5 * SECOND)

/* How long an agent waits for a port's driver to answer a "check_port". */
#define PORT_CHECK_TIMEOUT (2 * GRACE)

/* How long an agent gives an "ask_subnet" that needs no query, and any other. */
#define LOCAL_PORTS_TIMEOUT (2 * GRACE)
#define SUBNET_TIMEOUT (5 * MINUTE)

static inline int64_t subnet_timeout(bool only_ports)
{
    return only_ports ? LOCAL_PORTS_TIMEOUT : SUBNET_TIMEOUT;
}

/* An agent that a controller has started says this, and one more word, on a line of standard
 * output. */
#define AGENT_READY "fabcheck agent: ready "
/* A standing agent prints this, and its address, once it accepts connections. */
#define AGENT_LISTENING "fabcheck agent: listening"
