#include "plan/cabling_file.h"

#include <string.h>

#include "base/text.h"
#include "plan/csv_rows.h"
#include "plan/topology_file.h"

#define WHAT_IT_TAKES \
    "--cabling takes CSV with the columns side_a_device, side_a_name, side_b_device and " \
    "side_b_name, or a saved topology of InfiniBand"

enum {
    MOST_CABLES = 250000,
    LONGEST_NAME = 255,
    LAST_HEADER_ROW = 50,
    NO_COLUMN = -1
};

/* Those before FIELD_ADDRESS are required. */
enum field {
    FIELD_DEVICE,
    FIELD_PORT,
    FIELD_ADDRESS,
    FIELD_TYPE,
    FIELDS
};

static const char *const column_names[2][FIELDS] = {
    {"side_a_device", "side_a_name", "side_a_address", "side_a_type"},
    {"side_b_device", "side_b_name", "side_b_address", "side_b_type"}};

/* NetBox's kinds of cable ends, besides the interface. */
static const char *const passive_types[] = {"front", "rear", "console", "power", "circuit"};

struct header {
    int row, known; /* `known` counts the cells that name a column */
    size_t width;
    int columns[2][FIELDS];
};

struct reader {
    struct cable_plan *plan;
    struct input_errors *errors;
    struct header header;
};

/* "# side_a_device" is how some tools write the first name. */
static bool names_column(const char *cell, int side, enum field field)
{
    return text_same_word(cell + strspn(cell, "# "), column_names[side][field]);
}

static struct header header_of(int row, const struct text_list *cells)
{
    struct header header = {row, .width = cells->count};
    for (int side = 0; side < 2; side++) {
        for (enum field field = 0; field < FIELDS; field++) {
            size_t column = 0;
            while (column < cells->count && !names_column(cells->items[column], side, field))
                column++;
            header.columns[side][field] = column < cells->count ? (int)column : NO_COLUMN;
            header.known += column < cells->count;
        }
    }
    return header;
}

/* A title may stand above the header. */
static bool look_for_header(void *best, int row, const struct text_list *cells)
{
    struct header header = header_of(row, cells);
    if (header.known > ((struct header *)best)->known)
        *(struct header *)best = header;
    return header.known < 2 * FIELD_ADDRESS && row < LAST_HEADER_ROW;
}

/* The separator is the one that gives the most of the columns. So a line "sep=;" is one more title.
 */
static char find_header(const char *text, struct header *header)
{
    char separator = ',';
    for (const char *tried = ",;\t|"; *tried; tried++) {
        int known = header->known;
        csv_rows_read(text, *tried, look_for_header, header, &(struct position){0});
        if (header->known > known)
            separator = *tried;
    }
    return separator;
}

static void check_header(struct reader *reader, const struct text_list *cells)
{
    const struct header *header = &reader->header;
    for (int side = 0; side < 2; side++) {
        for (enum field field = 0; field < FIELDS; field++) {
            const char *name = column_names[side][field];
            int column = header->columns[side][field];
            if (column == NO_COLUMN && field < FIELD_ADDRESS)
                input_errors_add(reader->errors, (struct position){header->row, 1},
                                 "row %d: the header has no column %s", header->row, name);
            for (int other = column + 1; other < (int)cells->count; other++)
                if (names_column(cells->items[other], side, field))
                    input_errors_add(reader->errors, (struct position){header->row, other + 1},
                                     "row %d: the header has the column %s twice", header->row,
                                     name);
        }
    }
}

/* One side of one row. */
struct side_cells {
    struct reader *reader;
    const struct text_list *cells;
    int row, side;
};

static const char *cell_of(const struct side_cells *at, enum field field)
{
    int column = at->reader->header.columns[at->side][field];
    return column != NO_COLUMN && column < (int)at->cells->count ? at->cells->items[column] : "";
}

static bool refuse(const struct side_cells *at, enum field field, const char *why)
{
    const char *cell = cell_of(at, field);
    input_errors_add(at->reader->errors,
                     (struct position){at->row, at->reader->header.columns[at->side][field] + 1},
                     "row %d, column %s: %s%.80s%s%s", at->row, column_names[at->side][field],
                     *cell ? "'" : "", cell, *cell ? "' " : "", why);
    return false;
}

static bool check_name(const struct side_cells *at, enum field field)
{
    const char *cell = cell_of(at, field);
    char *shown = text_scrub(xstrdup(cell));
    bool is_text = strcmp(shown, cell) == 0;
    free(shown);
    if (!*cell)
        return refuse(at, field, "it is empty; a cable needs a device and a port at each end");
    if (strlen(cell) > LONGEST_NAME)
        return refuse(at, field, "is past the limit of 255 bytes");
    if (strpbrk(cell, "\r\n\t"))
        return refuse(at, field, "has a line break or a tab in it");
    return is_text || refuse(at, field,
                             "has a control character, or is not UTF-8; save the file as "
                             "'CSV UTF-8'");
}

static bool read_address(const struct side_cells *at, struct address *address)
{
    static const char *const nothing[] = {"", "-", "n/a", "none", "null", "unnumbered"};
    const char *cell = cell_of(at, FIELD_ADDRESS), *slash = strchrnul(cell, '/');
    for (size_t i = 0; i < LENGTH(nothing); i++)
        if (strcasecmp(cell, nothing[i]) == 0)
            return true;
    char *bare = or_abort(strndup(cell, (size_t)(slash - cell)));
    *address = address_parse(bare);
    free(bare);
    size_t digits = *slash ? strspn(slash + 1, "0123456789") : 0;
    long longest = address_family(address) == FAMILY_IPV4 ? 32 : 128;
    bool prefix_is_right =
        !*slash || (digits && !slash[1 + digits] && strtol(slash + 1, NULL, 10) <= longest);
    return (!address_is_wildcard(address) && !address_is_empty(address) && prefix_is_right) ||
           refuse(at, FIELD_ADDRESS, "is no IP address, such as 10.0.0.1 or 10.0.0.1/31");
}

static bool read_end(const struct side_cells *at, struct planned_end *end)
{
    for (size_t i = 0; i < LENGTH(passive_types); i++)
        end->passive |= strcasestr(cell_of(at, FIELD_TYPE), passive_types[i]) != NULL;
    bool ok = check_name(at, FIELD_DEVICE);
    ok &= check_name(at, FIELD_PORT);
    return read_address(at, &end->address) && ok;
}

/* Blank rows, notes in other columns, comments, and the header of a second sheet. */
static bool has_no_cable(const struct side_cells sides[2])
{
    bool blank = true;
    for (int side = 0; side < 2; side++)
        for (enum field field = 0; field < FIELD_TYPE; field++)
            blank &= !*cell_of(&sides[side], field);
    /* "#12" in another column is a cable's label. */
    const char *first = sides->cells->items[0];
    bool comment = *first == '#' &&
                   (first == cell_of(sides, FIELD_DEVICE) || !*cell_of(&sides[1], FIELD_PORT));
    return blank || comment ||
           (names_column(cell_of(&sides[0], FIELD_DEVICE), 0, FIELD_DEVICE) &&
            names_column(cell_of(&sides[1], FIELD_PORT), 1, FIELD_PORT));
}

static void read_cable(struct reader *reader, int row, const struct text_list *cells)
{
    const struct side_cells sides[2] = {{reader, cells, row, 0}, {reader, cells, row, 1}};
    struct planned_cable cable = {.row = row};
    if (has_no_cable(sides))
        return;
    for (size_t column = reader->header.width; column < cells->count; column++) {
        if (!*cells->items[column])
            continue;
        input_errors_add(reader->errors, (struct position){row, (int)column + 1},
                         "row %d, column %zu: the header has only %zu columns; put a cell that "
                         "holds the separator in quotes",
                         row, column + 1, reader->header.width);
        return;
    }
    bool ok = read_end(&sides[0], &cable.ends[0]);
    if (!read_end(&sides[1], &cable.ends[1]) || !ok)
        return;
    for (int side = 0; side < 2; side++) {
        cable.ends[side].device_name = xstrdup(cell_of(&sides[side], FIELD_DEVICE));
        cable.ends[side].port = xstrdup(cell_of(&sides[side], FIELD_PORT));
    }
    *APPEND(reader->plan->cables, reader->plan->cable_count) = cable;
}

static bool read_row(void *context, int row, const struct text_list *cells)
{
    struct reader *reader = context;
    if (row == reader->header.row) {
        check_header(reader, cells);
        return reader->errors->count == 0;
    }
    if (row > reader->header.row)
        read_cable(reader, row, cells);
    if (reader->plan->cable_count > MOST_CABLES)
        input_errors_add(reader->errors, (struct position){row, 1},
                         "row %d: the plan is past the limit of %d cables", row, MOST_CABLES);
    return reader->plan->cable_count <= MOST_CABLES && !reader->errors->overflowed;
}

static void refuse_port(void *context, const struct cable_plan *plan, int end, int earlier_end)
{
    struct reader *reader = context;
    const struct planned_end *port = cable_plan_end(plan, end),
                             *far = cable_plan_far_end(plan, earlier_end);
    int row = plan->cables[end / 2].row, earlier_row = plan->cables[earlier_end / 2].row;
    bool same_far_end = far->device == cable_plan_far_end(plan, end)->device &&
                        strcasecmp(far->port, cable_plan_far_end(plan, end)->port) == 0;
    enum field field = same_far_end && row != earlier_row ? FIELD_ADDRESS : FIELD_PORT;
    struct error why = {0};
    if (row == earlier_row)
        error_append(&why, "is cabled to itself");
    else if (same_far_end)
        error_append(&why, "has another address in row %d", earlier_row);
    else
        error_append(&why,
                     "is already cabled to %s %s, in row %d; a split port needs a name for each "
                     "of its cables",
                     far->device_name, far->port, earlier_row);
    input_errors_add(reader->errors,
                     (struct position){row, reader->header.columns[end % 2][field] + 1},
                     "row %d, column %s: %s %s %s", row, column_names[end % 2][field],
                     port->device_name, port->port, why.message);
}

static void read_text(struct reader *reader, const char *text)
{
    struct position stop;
    char separator = find_header(text, &reader->header);
    if (!reader->header.known) {
        input_errors_add(reader->errors, (struct position){0}, "%s; " WHAT_IT_TAKES,
                         text[strspn(text, " \t\r\n")] ? "no header was found" : "it is empty");
        return;
    }
    if (!csv_rows_read(text, separator, read_row, reader, &stop))
        input_errors_add(reader->errors, stop,
                         "row %d, column %d: a quote is misplaced or never closed; put the whole "
                         "cell in quotes, and double each quote inside it",
                         stop.line, stop.column);
    cable_plan_finish(reader->plan, refuse_port, reader);
    if (!reader->plan->cable_count && !reader->errors->count)
        input_errors_add(reader->errors, (struct position){0}, "it has a header, but no cable");
}

void cabling_file_read(struct cable_plan *plan, const char *text, size_t size,
                       struct input_errors *errors)
{
    bool whole;
    char *decoded = text_decode(text, &size, &whole);
    if (strncmp(decoded, "PK\3\4", 4) == 0 || strncmp(decoded, "\xd0\xcf\x11\xe0", 4) == 0)
        input_errors_add(errors, (struct position){0},
                         "it is a workbook; save its sheet as 'CSV UTF-8'");
    else if (!whole || strlen(decoded) != size)
        input_errors_add(errors, (struct position){0},
                         "it is not text in UTF-8, nor in UTF-16 with a byte order mark; save it "
                         "as 'CSV UTF-8'");
    else if (topology_file_is(decoded))
        topology_file_read_plan(plan, decoded, size, errors);
    else
        read_text(&(struct reader){plan, .errors = errors}, decoded);
    free(decoded);
}
