/* Showing a run on the terminal as it goes: each result, and how far the run has come. */
#pragma once

#include "controller/run_observer.h"
#include "reporters/terminal.h"

struct run_display {
    struct terminal *terminal;
    int64_t progress_shown_at;
    bool is_quiet;
    int64_t failures, others; /* so far; errors count as failures */
    int64_t passes;           /* among the others */
};

/* Sets `display` up, which must outlive the observer. */
struct run_observer run_display_observer(struct run_display *display, struct terminal *terminal);
