#include "controller/deferred_results.h"

#include <errno.h>
#include <string.h>

static bool fail(struct error *error)
{
    return FAIL(error, "cannot keep results in a temporary file: %s", strerror(errno));
}

bool deferred_results_add(struct deferred_results *room, const struct deferred_result *result,
                          struct error *error)
{
    if (!room->file && !(room->file = tmpfile()))
        return fail(error);
    char *text = json_print(result->json);
    bool ok = fwrite(result, sizeof(*result), 1, room->file) == 1 &&
              fprintf(room->file, "%s\n", text) > 0 && fflush(room->file) == 0;
    free(text);
    room->count += ok;
    return ok || fail(error);
}

bool deferred_results_take(struct deferred_results *room, struct deferred_result *result,
                           struct error *error)
{
    char *line = NULL;
    if (room->file && !room->leaving)
        rewind(room->file);
    room->leaving = true;
    ssize_t length =
        room->file && room->count > 0 && fread(result, sizeof(*result), 1, room->file) == 1
            ? getline(&line, &(size_t){0}, room->file)
            : -1;
    result->json = length > 0 ? json_parse(line, (size_t)length) : NULL;
    free(line);
    if (result->json) {
        room->count--;
        return true;
    }
    if (room->count > 0)
        fail(error);
    if (room->file)
        fclose(room->file);
    *room = (struct deferred_results){0};
    return false;
}
