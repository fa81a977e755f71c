/* The beginning and the end of a run's journal, and the exit status that comes of it. */
#pragma once

#include "cli/options.h"
#include "model/journal.h"
#include "reporters/terminal.h"

#define OUT_OPTION(recording) \
    { \
        "out", "DIR", "for the journal and the reports (default fabcheck-results)", \
            .value = &(recording).folder \
    }

/* Ready for use when zeroed. Its journal needs journal_close(). */
struct recording {
    const char *folder;       /* as typed */
    const char *only, *rerun; /* what makes it a part of its plan; or NULL */
    uint32_t seed;
    struct journal *journal;
    int64_t started_at;
    bool ended;
};

/* `typed` is NULL for a new one. */
bool recording_choose_seed(struct recording *recording, const char *typed, struct error *error);
/* Takes the folder, and removes an earlier run's reports. */
bool recording_begin(struct recording *recording, const struct option_list *exclusions,
                     struct error *error);
/* `stop` is why the run is incomplete, or NULL. */
void recording_end(struct recording *recording, int64_t results, const struct error *stop,
                   struct terminal *terminal);
/* Writes the reports. With `failed`, a result was a failure, whether the journal could take it or
 * not. */
enum exit_status recording_report(const struct recording *recording, bool failed,
                                  struct terminal *terminal);
