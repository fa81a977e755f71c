/* What a report format implements. All reporters are fed from one pass over the journal: each sees
 * every record once, and the run's summary at the end. A reporter's memory must not grow with the
 * number of results, so what it cannot write yet goes to a spool. reports.c lists the reporters. */
#pragma once

#include "model/run_summary.h"
#include "reporters/output.h"
#include "reporters/report_file.h"

/* A report that needs only the summary has no function but `finish`, and a NULL state. Any of them
 * may be NULL. */
struct reporter {
    const char *file_name;
    struct report_signature signature;
    /* Returns the state that the other functions get. `report` outlives it. */
    void *(*create)(struct output *report);
    record_visitor *add_record;
    /* Writes the rest of the report. It is not called if the journal could not be read, or if an
     * earlier report could not be written. */
    void (*finish)(struct output *report, const struct run_summary *summary, void *state);
    void (*destroy)(void *state);
    /* Release 0.1.0 had no such report, so a script's own file of that name stays, and is no error.
     */
    bool yields_to_user;
};
