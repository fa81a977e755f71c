/* Writing CSV that is safe to open in a spreadsheet. Each cell but a row's first begins with its
 * comma. */
#pragma once

#include <stdint.h>
#include <stdio.h>

/* A text that a spreadsheet would take for a formula gets an apostrophe in front. */
void csv_put_first(FILE *out, const char *text);
void csv_put_text(FILE *out, const char *text);
/* Empty unless it is at least `least`. */
void csv_put_number(FILE *out, int64_t number, int64_t least);
