/* Quantities as people type and read them. Sizes are binary and rates decimal, as in the RDMA
 * tools. A parser takes the whole text or returns false; a value too large to hold reads as
 * INT64_MAX, for the caller's range check to refuse. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define KIB INT64_C(1024)
#define MIB (1024 * KIB)
#define GIB (1024 * MIB)
/* Shares are millionths: this is 100%. */
#define WHOLE INT64_C(1000000)

bool units_parse_integer(const char *text, int64_t *value);   /* 104, 0x68, 1_000 */
bool units_parse_size(const char *text, int64_t *bytes);      /* 65536, 64k, 64KiB, 64 KB */
bool units_parse_duration(const char *text, int64_t *ns);     /* 500ms, 1.5 s, 1m30s */
bool units_parse_rate(const char *text, int64_t *bits_per_s); /* 180Gb/s, 100 Gbps, 12GB/s */
bool units_parse_share(const char *text, int64_t *share);     /* 90%, 0.5 % */
bool units_parse_flag(const char *text, int64_t *flag);       /* true, yes, on, 1 */

struct quantity {
    char text[40];
};

/* These format a quantity for people, with about three significant digits. */
struct quantity units_size(int64_t bytes);
struct quantity units_duration(int64_t ns);
/* For the length of a run: "6.23 s", "1 min 13 s", "2 h 5 min". */
struct quantity units_elapsed(int64_t ns);
struct quantity units_rate(int64_t bits_per_s);
