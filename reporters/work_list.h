/* What technicians are to do after a run: a row for each suspect and each problem of the topology,
 * in the order of the hosts' labels, so that one rack's work stands together. */
#pragma once

#include "model/run_summary.h"

enum work_column {
    WORK_LABELS,
    WORK_PART, /* the host and its port, or whatever else is suspect */
    WORK_SLOT,
    WORK_INTERFACE,
    WORK_SWITCH_PORT,
    WORK_WRONG,
    WORK_TO_DO,
    WORK_COLUMNS
};

struct work_list {
    struct work_item {
        char *cells[WORK_COLUMNS]; /* empty where unknown */
    } * items;
    size_t count;
};

struct work_list work_list_make(const struct run_summary *summary);
const char *work_column_name(enum work_column column);
void work_list_clear(struct work_list *list);
