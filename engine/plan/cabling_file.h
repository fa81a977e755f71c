/* Reads the file of --cabling: CSV as spreadsheets save it, a row a cable, with the column names of
 * NetBox's import. Or else a saved topology of InfiniBand. */
#pragma once

#include "model/cable_plan.h"
#include "plan/input_errors.h"

enum {
    LARGEST_CABLING_FILE = 32 /* MiB */
};

/* An error's position is its row and its column's number. The plan needs cable_plan_clear() even
 * after one. */
void cabling_file_read(struct cable_plan *plan, const char *text, size_t size,
                       struct input_errors *errors);
