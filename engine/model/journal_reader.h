/* Reading a journal, one record at a time. The journal may be damaged, cut short, or still being
 * written. */
#pragma once

#include "model/journal_record.h"

enum record_kind {
    RECORD_OTHER, /* one that a later release added, or a line that could not be read */
    RECORD_HEADER,
    RECORD_HOST,
    RECORD_UNTESTED,
    RECORD_RESULT,
    RECORD_SUSPECTS,
    RECORD_COVERAGE,
    RECORD_TOPOLOGY,
    RECORD_END,
};

/* All that it points to lasts only until the next line is read. */
struct journal_record {
    enum record_kind kind;
    /* The line is unreadable, a second header, after the end, or an end with a wrong checksum. */
    bool damaged;
    const cJSON *json; /* with the members that this release does not know; may be NULL */
    /* For a host, an untested port and a result: `json` as strict JSON on one line, in valid UTF-8.
     */
    const char *text;
    size_t text_length;
    const struct stored_result *result; /* for RECORD_RESULT; else NULL */
};

/* FOLDER/journal.jsonl; or the name itself, if it is that of a journal. The caller frees it. */
char *journal_path(const char *folder) NEVER_NULL;
/* Calls `visit` for each line of that file that is not blank; the first is the header.
 * Fails if the file cannot be read, is no journal, or has a later format. */
bool journal_read(const char *folder, void (*visit)(const struct journal_record *, void *context),
                  void *context, struct error *error);
/* Reads only the header, and fails in the same cases. The caller deletes it. */
cJSON *journal_read_header(const char *folder, struct error *error);
