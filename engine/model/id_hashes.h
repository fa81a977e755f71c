/* Finds out whether an id occurs twice among a run's results, in eight bytes of memory for each. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Ready for use when zeroed. */
struct id_hashes {
    uint64_t *hashes;
    size_t count;
};

/* Of its first `length` bytes. */
uint64_t id_hash(const char *id, size_t length);
void id_hashes_add(struct id_hashes *ids, const char *id);
/* Among a million ids, two different ones have the same hash in about one run of 40 million. */
bool id_hashes_have_duplicate(struct id_hashes *ids);
void id_hashes_clear(struct id_hashes *ids);
