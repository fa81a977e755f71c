#include "reporters/report_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    HEAD_SIZE = 256 * 1024 /* the mark of results.json follows the run's --exclude options */
};

static bool has_at(int fd, off_t offset, const char *text)
{
    char bytes[512];
    size_t length = strlen(text);
    return length <= sizeof(bytes) && pread(fd, bytes, length, offset) == (ssize_t)length &&
           memcmp(bytes, text, length) == 0;
}

static bool has_mark(int fd, const char *mark)
{
    char *head = or_abort(malloc(HEAD_SIZE));
    ssize_t size = pread(fd, head, HEAD_SIZE, 0);
    bool found = size > 0 && memmem(head, (size_t)size, mark, strlen(mark));
    free(head);
    return found;
}

enum report_origin report_file_origin(const char *path, const struct report_signature *signature)
{
    struct stat status;
    if (stat(path, &status) != 0 || (S_ISREG(status.st_mode) && status.st_size == 0))
        return REPORT_REPLACEABLE;
    if (!S_ISREG(status.st_mode))
        return REPORT_FOREIGN;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return REPORT_FOREIGN;
    bool marked = has_mark(fd, signature->mark),
         whole = has_at(fd, 0, signature->start) &&
                 has_at(fd, status.st_size - (off_t)strlen(signature->end), signature->end);
    close(fd);
    return !marked ? REPORT_FOREIGN : whole ? REPORT_REPLACEABLE : REPORT_EDITED;
}

bool report_file_keep(const char *path, struct error *error)
{
    const char *extension = strrchr(path, '.');
    int stem = (int)(extension - path);
    char *kept = xasprintf("%.*s-edited%s", stem, path, extension);
    for (int copy = 2; access(kept, F_OK) == 0; copy++) {
        free(kept);
        kept = xasprintf("%.*s-edited-%d%s", stem, path, copy, extension);
    }
    bool ok = rename(path, kept) == 0 || FAIL(error, "cannot rename %s: %s", path, strerror(errno));
    if (ok)
        log_error("note: %s was changed after fabcheck wrote it, and is kept as %s", path, kept);
    free(kept);
    return ok;
}
