#include "diagnosis/retest_counts.h"

#include <sys/param.h>

enum {
    MOST_PAIRS = 65536
};

void retest_counts_add(struct retest_counts *counts, const struct trial *trial)
{
    const size_t key[ENDS] = {MIN(trial->indexes[0], trial->indexes[1]),
                              MAX(trial->indexes[0], trial->indexes[1])};
    counts->pairs.key_size = sizeof(key);
    if (!trial->is_retest || trial->type == NO_EVIDENCE ||
        (counts->count == MOST_PAIRS && key_index_find(&counts->pairs, key) < 0))
        return;
    size_t number = (size_t)key_index_add(&counts->pairs, key);
    if (number == counts->count)
        *APPEND(counts->list, counts->count) = (struct retested_pair){.indexes = {key[0], key[1]}};
    counts->list[number].tally.trials++;
    counts->list[number].tally.failures += trial->type < FAILURE_WARNING;
}

void retest_counts_clear(struct retest_counts *counts)
{
    free(counts->list);
    key_index_clear(&counts->pairs);
    *counts = (struct retest_counts){0};
}
