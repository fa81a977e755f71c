#include "reporters/csv_cells.h"

#include <csv.h>
#include <inttypes.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"

/* A spreadsheet that splits at semicolons does not see the quotes of a cell in mid-row. So what
 * follows a semicolon, a tab or a line's end could begin a cell too. */
void csv_put_first(FILE *out, const char *text)
{
    if (!*text)
        return;
    char *cell = xcalloc(2 * strlen(text) + 1, 1), *end = cell;
    for (bool at_start = true; *text; text++) {
        if (at_start && strchr("=+-@", *text))
            *end++ = '\'';
        at_start = strchr(";\t\n", *text) || (at_start && strchr(" \"", *text));
        *end++ = *text;
    }
    csv_fwrite(out, text_scrub(cell), (size_t)(end - cell));
    free(cell);
}

void csv_put_text(FILE *out, const char *text)
{
    fputc(',', out);
    csv_put_first(out, text);
}

void csv_put_number(FILE *out, int64_t number, int64_t least)
{
    fputc(',', out);
    if (number >= least)
        fprintf(out, "%" PRId64, number);
}
