#include "model/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <time.h>
#include <unistd.h>
#include <zlib.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/units.h"

/* A disk with PLENTY_OF_ROOM left is asked for RESERVE_AHEAD more than is needed, which saves a
 * system call for nearly every result. A fuller disk is asked only for what is needed. */
#define RESERVE_AHEAD MIB
#define PLENTY_OF_ROOM (64 * MIB)

struct journal {
    char *folder, *path;
    int folder_fd, fd;
    off_t size, reserved; /* both from the start of the file */
    uLong checksum;       /* of the lines so far */
};

struct journal *journal_open(const char *folder, struct error *error)
{
    if (!file_make_folders(folder, error))
        return NULL;
    struct journal *journal = xcalloc(1, sizeof(*journal));
    journal->folder = xstrdup(folder);
    journal->path = xasprintf("%s/" JOURNAL_NAME, folder);
    journal->fd = -1;
    journal->folder_fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

    /* Some network file systems cannot lock a folder, so only another run's lock is a failure. */
    if (journal->folder_fd < 0 || access(folder, W_OK) != 0)
        error_set(error, CAUSE_UNKNOWN, "cannot write to the folder %s: %s", folder,
                  strerror(errno));
    else if (flock(journal->folder_fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        error_set(error, CAUSE_UNKNOWN, "another run is writing to %s; choose another --out",
                  folder);
    else
        return journal;
    journal_close(journal);
    return NULL;
}

/* The start time in the journal's header, or else the time at which the file last changed. */
static struct tm start_time(const char *path, const struct stat *status)
{
    /* The header can be long, but the time is near its start. */
    static const char member[] = "\"started\":\"";
    char line[1024];
    file_line(line, sizeof(line), "%s", path);
    const char *found = strstr(line, member);
    struct tm started = {0};
    if (!found || !strptime(found + strlen(member), TIMESTAMP_FORMAT, &started))
        gmtime_r(&status->st_mtime, &started);
    return started;
}

static bool rename_earlier_journal(const struct journal *journal, struct error *error)
{
    struct stat status;
    if (stat(journal->path, &status) != 0)
        return true;
    char stamp[32];
    struct tm started = start_time(journal->path, &status);
    strftime(stamp, sizeof(stamp), "%Y%m%dT%H%M%SZ", &started);

    char *kept = xasprintf("%s/journal-%s.jsonl", journal->folder, stamp);
    for (int copy = 2; access(kept, F_OK) == 0; copy++) {
        free(kept);
        kept = xasprintf("%s/journal-%s-%d.jsonl", journal->folder, stamp, copy);
    }
    bool ok = rename(journal->path, kept) == 0 ||
              FAIL(error, "cannot rename %s: %s", journal->path, strerror(errno));
    free(kept);
    return ok;
}

bool journal_begin(struct journal *journal, const cJSON *header, struct error *error)
{
    if (!rename_earlier_journal(journal, error))
        return false;
    journal->fd = open(journal->path, O_WRONLY | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, 0666);
    if (journal->fd < 0)
        return FAIL(error, "cannot create %s: %s", journal->path, strerror(errno));
    cJSON *record = cJSON_Duplicate(header, true);
    json_put_text(record, "checksum", JOURNAL_CHECKSUM_METHOD);
    bool ok = journal_append(journal, "run", record, error);
    cJSON_Delete(record);
    return ok;
}

static bool has_plenty_of_room(const struct journal *journal)
{
    struct statvfs disk;
    return fstatvfs(journal->fd, &disk) == 0 && disk.f_bavail * disk.f_frsize >= PLENTY_OF_ROOM;
}

/* Fails only for lack of room, so that a file system without fallocate() does not stop a run. */
static bool allocate(struct journal *journal, off_t bytes)
{
    if (fallocate(journal->fd, FALLOC_FL_KEEP_SIZE, journal->size, bytes) != 0 &&
        (errno == ENOSPC || errno == EDQUOT))
        return false;
    journal->reserved = journal->size + bytes;
    return true;
}

bool journal_reserve(struct journal *journal, size_t bytes, struct error *error)
{
    off_t needed = (off_t)bytes;
    if (journal->size + needed <= journal->reserved)
        return true;
    /* A quota can refuse the larger step on a disk that has room for it. */
    return (has_plenty_of_room(journal) && allocate(journal, needed + RESERVE_AHEAD)) ||
           allocate(journal, needed) ||
           FAIL(error, "%s has no room for more results: %s", journal->path, strerror(errno));
}

/* Cuts off a partly written line, and releases the reserved space. */
static bool trim(struct journal *journal)
{
    journal->reserved = 0;
    return ftruncate(journal->fd, journal->size) == 0;
}

/* `length` counts the newline too. */
static bool write_line(struct journal *journal, const char *line, size_t length,
                       struct error *error)
{
    if (!file_write_all(journal->fd, line, length)) {
        error_set(error, CAUSE_UNKNOWN, "cannot write %s: %s", journal->path, strerror(errno));
        trim(journal);
        return false;
    }
    journal->size += (off_t)length;
    journal->checksum = crc32_z(journal->checksum, (const Bytef *)line, length - 1);
    return true;
}

bool journal_append(struct journal *journal, const char *kind, const cJSON *record,
                    struct error *error)
{
    char *text = json_print(record);
    char *line = or_abort(malloc(strlen(kind) + strlen(text) + sizeof("{\"\":}\n")));
    const char *parts[] = {"{\"", kind, "\":", text, "}\n"};
    char *end = line;
    for (size_t i = 0; i < LENGTH(parts); i++)
        end = stpcpy(end, parts[i]);
    bool ok = write_line(journal, line, (size_t)(end - line), error);
    free(line);
    free(text);
    return ok;
}

bool journal_end(struct journal *journal, const cJSON *end, struct error *error)
{
    char *text = json_print(end);
    char *start = xasprintf("{\"end\":%.*s", (int)strlen(text) - 1, text); /* without its brace */
    char *line = xasprintf("%s" JOURNAL_CHECKSUM_MEMBER "%lu}}\n", start,
                           crc32_z(journal->checksum, (const Bytef *)start, strlen(start)));
    bool ok = write_line(journal, line, strlen(line), error);
    free(line);
    free(start);
    free(text);
    trim(journal);
    /* A network file system may report a full disk only at fsync(). */
    return ok && (fsync(journal->fd) == 0 || errno == EINVAL ||
                  FAIL(error, "cannot write %s: %s", journal->path, strerror(errno)));
}

void journal_close(struct journal *journal)
{
    if (!journal)
        return;
    if (journal->fd >= 0)
        close(journal->fd);
    if (journal->folder_fd >= 0)
        close(journal->folder_fd);
    free(journal->folder);
    free(journal->path);
    free(journal);
}
