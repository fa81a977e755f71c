/* What controllers, agents and workers agree on. docs/architecture.md lists the messages. */
#pragma once

#include "base/clock.h"
#include "base/units.h"

enum {
    PROTOCOL_VERSION = 1,
    DEFAULT_AGENT_PORT = 7470
};

#define MESSAGE_LIMIT (16 * MIB)

/* Each end of a channel speaks every second, and gives up after this many silent ones. */
enum {
    SILENT_SECONDS = 10
};

/* Deadlines nest. A worker gives up on the fabric after the case's timeout; its supervisor gives up
 * on it one grace later; a side that waits for it, two; the controller, three. */
#define GRACE (5 * SECOND)

/* An agent that a controller has started says this, and one more word, on a line of standard
 * output. */
#define AGENT_READY "fabcheck agent: ready "
