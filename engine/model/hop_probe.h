/* Hop probes: packets of a flow whose TTL runs out at one router. They cross only the start of the
 * flow's path, so they tell apart links that carry the same flows. */
#pragma once

#include "base/json.h"

/* Nanoseconds. Linux answers one host once a second. */
#define HOP_PROBE_INTERVAL INT64_C(1100000000)

enum {
    MOST_HOP_TARGETS = 16,
    MOST_HOP_PROBES = 64,
    LONGEST_TRAIN = 128,
    /* Bytes of payload that a router quotes whole. */
    QUOTED_PAYLOAD = 448,
    /* A router's answer has these bits of the packet's DSCP in its own header (RFC 1812). */
    ANSWERED_DSCP_BITS = 7
};

struct hop_target {
    uint16_t label;
    uint8_t ttl;
};

/* What one side sends. No two of a port's targets may end at one router. */
struct hop_request {
    struct hop_target targets[MOST_HOP_TARGETS];
    int target_count;
    int count;      /* of probes for each target */
    bool full_size; /* else they have QUOTED_PAYLOAD */
    /* Every second probe follows this many full-size packets that go all the way. It is late if its
     * answer takes `late_after` longer than the fastest of those that follow none. */
    int train;
    int64_t late_after;
    /* It starts so much later, up to HOP_PROBE_INTERVAL, since a router answers only so many
     * probes at once. Its targets then take turns at even gaps. */
    int64_t offset;
    /* The routers get their rest after its one probe of each target, and not before. It is over in
     * a fraction of the time, so that all meet one brief outage. */
    bool at_once;
    bool label_in_header; /* as in struct trace_request */
};

/* Nanoseconds before its first probe, between two, and after the last. */
struct hop_timing {
    int64_t before, gap, after;
};

struct hop_timing hop_request_timing(const struct hop_request *request);

struct hop_report {
    int sent, answered;
    int altered;  /* answers in which the payload that they quote has changed */
    int remarked; /* their DSCP is not what the probe's calls for */
    int timed, late;
    int64_t fastest; /* round trip of those that follow no train; 0 if none was answered */
};

/* In the order of the request's targets. */
struct hop_reports {
    struct hop_report of[MOST_HOP_TARGETS];
    int count;
};

/* These add a member to a message, if there is anything to tell, and read it back. */
void hop_request_to_json(const struct hop_request *request, cJSON *message);
struct hop_request hop_request_from_json(const cJSON *message);
void hop_reports_to_json(const struct hop_reports *reports, cJSON *message);
struct hop_reports hop_reports_from_json(const cJSON *message);
