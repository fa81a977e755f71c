/* What a person watching the run sees: a line for each result, and a summary. On a terminal there
 * is also colour, unless NO_COLOR is set, and a progress line that rewrites itself. */
#pragma once

#include <stdio.h>

#include "model/journal.h"

struct terminal {
    FILE *out;
    bool interactive, colour;
    bool progress_shown;
    char last_advice[64]; /* the cause that it was for */
};

void terminal_init(struct terminal *terminal, FILE *out);
/* Shown until the next line is printed; not at all when piped. */
void terminal_progress(struct terminal *terminal, const char *format, ...) PRINTF_LIKE(2, 3);
void terminal_note(struct terminal *terminal, const char *format, ...) PRINTF_LIKE(2, 3);
/* Takes the progress line away, before something else is printed. */
void terminal_settle(struct terminal *terminal);
void terminal_result(struct terminal *terminal, const cJSON *result);
void terminal_summary(struct terminal *terminal, const struct digest *digest);
