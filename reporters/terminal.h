/* What a person watching the run sees: a line for each result, and a summary. On a terminal there
 * is also colour, unless NO_COLOR is set, and a progress line that rewrites itself. */
#pragma once

#include "model/result.h"
#include "model/run_summary.h"

struct terminal {
    int fd;
    bool interactive, colour;
    /* While it is set, what the reader does not take at once is kept for later: a pager or a Ctrl-S
     * must not hold up the heartbeats. */
    bool hurried;
    char *backlog;
    size_t backlog_size, backlog_capacity, backlog_written;
    bool broken; /* output was lost */
    bool progress_shown;
    char last_advice[sizeof((struct error){0}.advice)];
};

/* For standard output. It holds no memory once something is printed without hurry. */
void terminal_init(struct terminal *terminal);
/* Shown until the next line is printed; not at all when piped. */
void terminal_progress(struct terminal *terminal, const char *format, ...) PRINTF_LIKE(2, 3);
void terminal_note(struct terminal *terminal, const char *format, ...) PRINTF_LIKE(2, 3);
/* Takes the progress line away, before something else is printed. */
void terminal_settle(struct terminal *terminal);
void terminal_show_result(struct terminal *terminal, const struct result *result);
void terminal_result(struct terminal *terminal, const cJSON *result);
void terminal_summary(struct terminal *terminal, const struct run_summary *summary);
