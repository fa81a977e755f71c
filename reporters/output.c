#include "reporters/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio_ext.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

enum {
    REPORT_BUFFER = 16 * 1024,
    SPOOL_BUFFER = 4 * 1024,
    COPY_BUFFER = 16 * 1024
};

struct output {
    char *path;      /* of the report, also in a spool */
    char *temporary; /* the name of a report's file until it is committed; else NULL */
    bool is_spool;
    int fd;        /* -1 until the first write */
    int failure;   /* the first errno, or 0 */
    off_t flushed; /* the bytes that have left the stream's buffer */
    FILE *stream;
    char buffer[];
};

static bool note_failure(struct output *output, int failure)
{
    if (!output->failure)
        output->failure = failure;
    return false;
}

/* Creates the file if it is not there yet. Fails if the output has failed. */
static bool make_writable(struct output *output)
{
    if (output->failure || output->fd >= 0)
        return !output->failure;
    char *name;
    if (output->is_spool) {
        name = xasprintf("%s.XXXXXX", output->path);
        output->fd = mkostemp(name, O_CLOEXEC);
    } else {
        name = xasprintf("%s.%d.tmp", output->path, getpid());
        output->fd = open(name, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    }
    if (output->fd < 0)
        note_failure(output, errno);
    else if (output->is_spool)
        unlink(name);
    else
        output->temporary = xstrdup(name);
    free(name);
    return !output->failure;
}

static bool write_at(struct output *output, off_t offset, const char *bytes, size_t size)
{
    for (size_t done = 0; done < size && make_writable(output);) {
        ssize_t written = pwrite(output->fd, bytes + done, size - done, offset + (off_t)done);
        if (written < 0 && errno != EINTR)
            note_failure(output, errno);
        done += (size_t)MAX(written, 0);
    }
    return !output->failure;
}

static bool read_at(struct output *output, off_t offset, char *bytes, size_t size)
{
    for (size_t done = 0; done < size && !output->failure;) {
        ssize_t got = pread(output->fd, bytes + done, size - done, offset + (off_t)done);
        if (got == 0 || (got < 0 && errno != EINTR))
            note_failure(output, got == 0 ? EIO : errno);
        done += (size_t)MAX(got, 0);
    }
    return !output->failure;
}

/* The stream is a custom one because a FILE remembers that a write failed, but not why. */
static ssize_t write_from_stream(void *cookie, const char *bytes, size_t size)
{
    struct output *output = cookie;
    write_at(output, output->flushed, bytes, size);
    output->flushed += (off_t)size;
    return (ssize_t)size;
}

static struct output *open_output(const char *path, bool is_spool)
{
    size_t buffer_size = is_spool ? SPOOL_BUFFER : REPORT_BUFFER;
    struct output *output = or_abort(malloc(sizeof(*output) + buffer_size));
    *output = (struct output){.path = xstrdup(path), .is_spool = is_spool, .fd = -1};
    output->stream =
        or_abort(fopencookie(output, "w", (cookie_io_functions_t){.write = write_from_stream}));
    setvbuf(output->stream, output->buffer, _IOFBF, buffer_size);
    __fsetlocking(output->stream, FSETLOCKING_BYCALLER);
    return output;
}

struct output *output_open_report(const char *path)
{
    return open_output(path, false);
}

struct output *output_open_spool(const struct output *report)
{
    return open_output(report->path, true);
}

FILE *output_stream(const struct output *output)
{
    return output->stream;
}

off_t output_size(const struct output *output)
{
    return output->flushed + (off_t)__fpending(output->stream);
}

/* Copies the bytes from `start` up to `end` of one file to `offset` in another. It works from the
 * last byte down, so that it can also move bytes up within one file. */
static void copy_range(struct output *to, off_t offset, struct output *from, off_t start, off_t end)
{
    char chunk[COPY_BUFFER];
    while (end > start) {
        size_t size = (size_t)MIN(end - start, COPY_BUFFER);
        end -= (off_t)size;
        if (!read_at(from, end, chunk, size) || !write_at(to, offset + end - start, chunk, size))
            break;
    }
    if (from->failure)
        note_failure(to, from->failure);
}

void output_append(struct output *output, struct output *spool)
{
    output_append_range(output, spool, 0, output_size(spool));
}

void output_append_range(struct output *output, struct output *spool, off_t start, off_t end)
{
    fflush(spool->stream);
    fflush(output->stream);
    copy_range(output, output->flushed, spool, start, end);
    output->flushed += end - start;
}

void output_prepend(struct output *output, struct output *spool)
{
    fflush(spool->stream);
    fflush(output->stream);
    copy_range(output, spool->flushed, output, 0, output->flushed);
    copy_range(output, 0, spool, 0, spool->flushed);
    output->flushed += spool->flushed;
}

bool output_commit(struct output *report, struct error *error)
{
    fflush(report->stream);
    if (make_writable(report) &&
        (fsync(report->fd) != 0 || rename(report->temporary, report->path) != 0))
        note_failure(report, errno);
    if (report->failure)
        return FAIL(error, "cannot write %s: %s", report->path, strerror(report->failure));
    free(report->temporary);
    report->temporary = NULL;
    return true;
}

void output_close(struct output *output)
{
    if (!output)
        return;
    __fpurge(output->stream);
    fclose(output->stream);
    if (output->fd >= 0)
        close(output->fd);
    if (output->temporary)
        unlink(output->temporary);
    free(output->temporary);
    free(output->path);
    free(output);
}
