/* journal.jsonl: the record of a run, a JSON object a line, appended as things happen. Every
 * report is made from it. docs/results.md has the format. */
#pragma once

#include "base/json.h"

#define JOURNAL_NAME "journal.jsonl"
enum {
    JOURNAL_FORMAT = 1
};

struct journal;

/* Creates the folder and takes it for this run. Nothing in it changes yet. */
struct journal *journal_open(const char *folder, struct error *error);
/* Keeps an earlier run's journal under its start time, and begins a new one with `header`. */
bool journal_begin(struct journal *journal, const cJSON *header, struct error *error);
/* Sets room on the disk aside for records that are still to come, where the file system can. */
bool journal_reserve(struct journal *journal, size_t bytes, struct error *error);
/* Appends {"KIND": record}, whole or not at all. */
bool journal_append(struct journal *journal, const char *kind, const cJSON *record,
                    struct error *error);
/* Appends the last record, and waits until all are on the disk. */
bool journal_end(struct journal *journal, const cJSON *end, struct error *error);
void journal_close(struct journal *journal);

/* What a result counts as: its status, but a known failure is a skip. */
enum status result_effect(const cJSON *result);

/* The results of one scenario that stand together in the journal. */
struct section {
    char *scenario;
    int64_t counts[STATUSES]; /* by result_effect() */
    int64_t duration;
};

/* The results that did not pass, and are alike in status, effect and cause. */
struct cause_group {
    cJSON *first;
    int64_t count;
};

/* What a first reading finds. Its size does not grow with the run's. */
struct run_summary {
    char *path;
    cJSON *header;
    cJSON *end;      /* NULL if the run never got there */
    cJSON *suspects; /* an array; may be NULL */
    int64_t counts[STATUSES];
    int64_t effects[STATUSES]; /* by result_effect() */
    struct section *sections;
    size_t section_count;
    struct cause_group *groups; /* the gravest first, then the largest */
    size_t group_count;
    struct cause_group warned; /* the passes that have a warning */
    int64_t hosts, untested;
    size_t lines;         /* read; a live run may have added more since */
    size_t damaged_lines; /* among those */
};

/* The digest needs run_summary_clear() even after a failure. */
bool run_summary_read(struct run_summary *summary, const char *folder, struct error *error);
void run_summary_clear(struct run_summary *summary);
/* NULL for a complete run. */
const char *run_summary_why_incomplete(const struct run_summary *summary);
/* Reads the journal again, and shows each record of that kind to `visit`. */
bool run_summary_replay(const struct run_summary *summary, const char *kind,
                        void (*visit)(const cJSON *record, void *context), void *context,
                        struct error *error);

enum exit_status {
    EXIT_PASSED,
    EXIT_FAILED,
    EXIT_USAGE,
    EXIT_UNPROVEN
};
enum exit_status run_summary_exit_status(const struct run_summary *summary);
