/* The files that a reporter writes: the report itself, which appears whole or not at all, and
 * spools. A spool is a nameless temporary file beside the report. It holds a part that is made
 * while the journal is read, until the totals that must stand before it are known.
 *
 * No function here but output_commit() reports a failure. An output remembers its first one and
 * drops all that is written after it, and copying a spool that failed makes the copy fail. */
#pragma once

#include <stdio.h>
#include <sys/types.h>

#include "base/error.h"

struct output;

/* Neither touches the disk until something is written. */
struct output *output_open_report(const char *path) NEVER_NULL;
struct output *output_open_spool(const struct output *report) NEVER_NULL;

/* The stream belongs to the output, and cannot seek. */
FILE *output_stream(const struct output *output) NEVER_NULL;
/* In bytes, with what the stream still buffers. */
off_t output_size(const struct output *output);

void output_append(struct output *output, struct output *spool);
/* Appends the spool's bytes from `start` up to `end`. */
void output_append_range(struct output *output, struct output *spool, off_t start, off_t end);
/* Inserts the spool before all that was written, which is moved up within its file. Unlike a
 * second spool, that needs no disk space for a copy. */
void output_prepend(struct output *output, struct output *spool);

/* Gives a report its name, once all of it is on the disk. */
bool output_commit(struct output *report, struct error *error);
/* Removes a spool, or a report that was not committed. Accepts NULL. */
void output_close(struct output *output);
