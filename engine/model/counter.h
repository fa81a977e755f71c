/* The port counters that fabcheck reads, and what each tells of. */
#pragma once

#include <stdint.h>

enum counter_kind {
    COUNTER_UNREAD,
    COUNTER_OTHER,
    COUNTER_RETRANSMITS,
    COUNTER_SOCKET_RETRANSMITS, /* of a kernel TCP socket */
    COUNTER_GAPS,               /* packets that came while an earlier one was missing */
    COUNTER_LINK_ERRORS,
    COUNTER_LINK_DOWNS,
};

enum counter_kind counter_kind(const char *name);
/* InfiniBand's error counters stop there, and do not wrap. */
int64_t counter_ceiling(const char *name);
