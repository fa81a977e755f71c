/* All that is known of one case on one pair: what its sides reported, and what probes then found.
 */
#pragma once

#include "model/counter.h"
#include "model/outcome.h"
#include "model/probe_record.h"
#include "model/shape.h"

struct side_report {
    struct endpoint end;
    struct outcome outcome;
    bool reported;      /* the outcome is the worker's complete report */
    struct error death; /* why the worker or its agent went, if it did not exit well */
};

/* What a result is measured against, beside its `expect`. Speeds are as in speed.h, and 0 if
 * unknown. */
struct references {
    int64_t peers, baseline;
    bool has_baseline, passed_in_baseline;
    int clients_per_server; /* pairs that have its server's port at once; 0 for one */
};

struct evidence {
    const struct params *params;
    struct shape shape;
    struct side_report *sides;
    int side_count;
    struct error first; /* the first failure that the controller heard of */
    int failed_side;    /* or -1 if it is no one side's */
    bool routed;        /* its workers were started, on `routes` */
    struct route routes[ENDS];
    /* If not NULL, the others are stock programs, and only `own_side` reports. */
    const struct stock *stock;
    int own_side;
    struct probe_records probes;
    struct references references;
};

/* The sides' tallies added up. */
struct traffic_counts evidence_total(const struct evidence *evidence);
/* How many messages were sent and did not arrive; UNSET for a case that was cut short. */
int64_t evidence_lost(const struct evidence *evidence);
/* "gpu01:mlx5_3:1 (client 2)" */
struct label evidence_label(const struct evidence *evidence, int side);
/* Copies a failure into `error` under the name of its side, if that is not -1. Returns false. */
bool evidence_blame(const struct evidence *evidence, int side, const struct error *failure,
                    struct error *error);
/* Those of the side that did the timing. */
const struct metrics *evidence_metrics(const struct evidence *evidence);
/* The one that was asked for, else the one that rdma_cm chose by itself, else 0. */
int64_t evidence_traffic_class(const struct evidence *evidence);
bool evidence_is_loopback(const struct evidence *evidence);

/* How far the counters of that kind moved at one end, or at both. UNSET where a port has none. */
int64_t evidence_count_at(const struct evidence *evidence, int end, enum counter_kind kind);
int64_t evidence_count(const struct evidence *evidence, enum counter_kind kind);
/* Likewise. Retransmissions are UNSET for an unreliable transport too. */
int64_t evidence_retransmits(const struct evidence *evidence);
int64_t evidence_link_errors(const struct evidence *evidence);
