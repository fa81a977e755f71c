#include "plan/baseline.h"

#include <errno.h>
#include <fcntl.h>
#include <search.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "model/id.h"
#include "model/journal.h"
#include "model/speed.h"

struct item {
    const char *id;
    struct baseline_entry entry;
    char text[];
};

static int compare_entries(const void *left, const void *right)
{
    return strcmp(((const struct item *)left)->id, ((const struct item *)right)->id);
}

/* If a result did not pass, the next run is compared with the older baseline that it carries, not
 * with the failed figure. */
static void add_result(struct baseline *baseline, const cJSON *result)
{
    const char *id = json_text(result, "id");
    struct item *item = xcalloc(1, sizeof(*item) + strlen(id) + 1);
    bool passed = json_is(result, "status", status_name(STATUS_PASS));
    const cJSON *inherited = json_get(result, "baseline");
    item->id = memcpy(item->text, id, strlen(id) + 1);
    item->entry = (struct baseline_entry){
        passed || inherited,
        speed_from_json(passed ? json_get(result, "metrics") : inherited).value};
    if (*(struct item **)or_abort(tsearch(item, &baseline->tree, compare_entries)) != item)
        free(item);
}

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

static bool read_results(struct baseline *baseline, struct cursor *cursor)
{
    if (!skip(cursor, '['))
        return false;
    if (skip(cursor, ']'))
        return true;
    do {
        cJSON *result = take_value(cursor);
        if (!result)
            return false;
        add_result(baseline, result);
        cJSON_Delete(result);
    } while (skip(cursor, ','));
    return skip(cursor, ']');
}

/* Returns the format number, or 0 if the file is not a whole results.json. */
static int64_t read_members(struct baseline *baseline, struct cursor cursor)
{
    int64_t format = 0;
    bool has_results = false;
    cursor.at += cursor.end - cursor.at > 3 && memcmp(cursor.at, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    bool ok = skip(&cursor, '{');
    do {
        cJSON *key = ok ? take_value(&cursor) : NULL, *value = NULL;
        ok = key && skip(&cursor, ':');
        if (ok && strcmp(json_as_text(key), "results") == 0)
            ok = has_results = read_results(baseline, &cursor);
        else
            ok = ok && (value = take_value(&cursor));
        if (strcmp(json_as_text(key), "format") == 0)
            format = json_as_int(value, 0);
        cJSON_Delete(key);
        cJSON_Delete(value);
    } while (ok && skip(&cursor, ','));
    return ok && has_results && skip(&cursor, '}') ? format : 0;
}

bool baseline_read(struct baseline *baseline, const char *path, struct error *error)
{
    struct stat status;
    baseline->given = true;
    char *file = xasprintf(
        "%s%s", path, stat(path, &status) == 0 && S_ISDIR(status.st_mode) ? "/results.json" : "");
    int fd = open(file, O_RDONLY | O_CLOEXEC);
    bool ok = (fd >= 0 && fstat(fd, &status) == 0) ||
              FAIL(error, "cannot read the baseline %s: %s", file, strerror(errno));
    char *text =
        ok ? mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd, 0) : MAP_FAILED;
    int64_t format = text == MAP_FAILED
                         ? 0
                         : read_members(baseline, (struct cursor){text, text + status.st_size});
    if (ok && format < 1)
        ok = FAIL(error, "the baseline %s is not a whole results.json of fabcheck's", file);
    else if (format > JOURNAL_FORMAT)
        ok = FAIL(error, "the baseline %s takes a later release of fabcheck", file);
    if (text != MAP_FAILED)
        munmap(text, (size_t)status.st_size);
    if (fd >= 0)
        close(fd);
    free(file);
    return ok;
}

struct baseline_entry baseline_find(const struct baseline *baseline, const char *id)
{
    struct item *const *found = tfind(&(struct item){.id = id}, &baseline->tree, compare_entries);
    if (!found) {
        char *first = or_abort(strndup(id, id_first_length(id)));
        found = tfind(&(struct item){.id = first}, &baseline->tree, compare_entries);
        free(first);
    }
    return found ? (*found)->entry : (struct baseline_entry){false, UNSET};
}

void baseline_clear(struct baseline *baseline)
{
    tdestroy(baseline->tree, free);
    baseline->tree = NULL;
}
