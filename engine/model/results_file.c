#include "model/results_file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "model/journal.h"

struct cursor {
    const char *at, *end;
};

static bool skip(struct cursor *cursor, char mark)
{
    while (cursor->at < cursor->end && *cursor->at && strchr(" \t\r\n", *cursor->at))
        cursor->at++;
    bool found = cursor->at < cursor->end && *cursor->at == mark;
    cursor->at += found;
    return found;
}

static cJSON *take_value(struct cursor *cursor)
{
    return cJSON_ParseWithLengthOpts(cursor->at, (size_t)(cursor->end - cursor->at), &cursor->at,
                                     false);
}

static bool read_results(struct cursor *cursor, results_file_visitor *visit, void *context)
{
    if (!skip(cursor, '['))
        return false;
    if (skip(cursor, ']'))
        return true;
    do {
        cJSON *result = take_value(cursor);
        if (!result)
            return false;
        visit(context, "results", result);
        cJSON_Delete(result);
    } while (skip(cursor, ','));
    return skip(cursor, ']');
}

/* Returns the format number, or 0 if the file is not a whole results.json. */
static int64_t read_members(struct cursor cursor, results_file_visitor *visit, void *context)
{
    int64_t format = 0;
    bool has_results = false;
    cursor.at += cursor.end - cursor.at > 3 && memcmp(cursor.at, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    bool ok = skip(&cursor, '{');
    do {
        cJSON *key = ok ? take_value(&cursor) : NULL, *value = NULL;
        ok = key && skip(&cursor, ':');
        if (ok && strcmp(json_as_text(key), "results") == 0)
            ok = has_results = read_results(&cursor, visit, context);
        else
            ok = ok && (value = take_value(&cursor));
        if (strcmp(json_as_text(key), "format") == 0)
            format = json_as_int(value, 0);
        if (value)
            visit(context, json_as_text(key), value);
        cJSON_Delete(key);
        cJSON_Delete(value);
    } while (ok && skip(&cursor, ','));
    return ok && has_results && skip(&cursor, '}') ? format : 0;
}

bool results_file_read(const char *path, const char *what, results_file_visitor *visit,
                       void *context, struct error *error)
{
    struct stat status;
    char *file = xasprintf("%s%s", path, file_is_folder(path) ? "/results.json" : "");
    int fd = open(file, O_RDONLY | O_CLOEXEC);
    bool ok = (fd >= 0 && fstat(fd, &status) == 0) ||
              FAIL(error, "cannot read %s%s: %s", what, file, strerror(errno));
    char *text =
        ok ? mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd, 0) : MAP_FAILED;
    int64_t format = text == MAP_FAILED ? 0
                                        : read_members((struct cursor){text, text + status.st_size},
                                                       visit, context);
    if (ok && format < 1)
        ok = FAIL(error, "%s%s is not a whole results.json of fabcheck's", what, file);
    else if (format > JOURNAL_FORMAT)
        ok = FAIL(error, "%s%s takes a later release of fabcheck", what, file);
    if (text != MAP_FAILED)
        munmap(text, (size_t)status.st_size);
    if (fd >= 0)
        close(fd);
    free(file);
    return ok;
}
