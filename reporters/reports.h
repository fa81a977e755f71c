/* The report files. Each is streamed from the journal, so memory does not grow with the run. */
#pragma once

#include <stdio.h>

#include "model/journal.h"

struct reporter {
    const char *file_name;
    bool (*write)(FILE *out, const struct run_summary *summary, struct error *error);
};

extern const struct reporter results_json_reporter, junit_reporter, html_reporter,
    markdown_reporter;

/* Each file appears whole or not at all. */
bool reports_write(const char *folder, const struct run_summary *summary, struct error *error);
/* Removes an earlier run's, so that they cannot be taken for this one's. */
bool reports_remove(const char *folder, struct error *error);
