/* One measured figure: a metric, a counter's growth, or a setting that a driver reports. What was
 * not measured must never read as zero, so a reading has three states: not taken, taken but
 * unknown, and a number. In JSON they are an absent member, null, and the number. */
#pragma once

#include "model/param.h"

/* Zeroed, it is not taken. */
struct reading {
    uint64_t encoded; /* 0, or 2 more than the value */
};

/* UNSET, or any other negative value, makes it unknown. */
static inline struct reading reading_of(int64_t value)
{
    return (struct reading){value < 0 ? 1 : (uint64_t)value + 2};
}

static inline bool reading_is_taken(struct reading reading)
{
    return reading.encoded != 0;
}

/* UNSET unless it is a number. */
static inline int64_t reading_value(struct reading reading)
{
    return reading.encoded < 2 ? UNSET : (int64_t)(reading.encoded - 2);
}

static inline int64_t reading_or(struct reading reading, int64_t fallback)
{
    return reading.encoded < 2 ? fallback : reading_value(reading);
}

/* These work on the `count` readings of a table, such as struct metrics. */
typedef const char *reading_name(size_t id);

bool readings_any_taken(const struct reading *readings, size_t count);
/* Copies those that are taken. */
void readings_merge(struct reading *into, const struct reading *from, size_t count);
cJSON *readings_to_json(const struct reading *readings, size_t count, reading_name *name);
/* Ignores the members that it has no name for. */
void readings_from_json(struct reading *readings, size_t count, reading_name *name,
                        const cJSON *object);
