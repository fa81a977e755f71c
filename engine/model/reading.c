#include "model/reading.h"

#include <string.h>

bool readings_any_taken(const struct reading *readings, size_t count)
{
    for (size_t id = 0; id < count; id++)
        if (reading_is_taken(readings[id]))
            return true;
    return false;
}

void readings_merge(struct reading *into, const struct reading *from, size_t count)
{
    for (size_t id = 0; id < count; id++)
        if (reading_is_taken(from[id]))
            into[id] = from[id];
}

cJSON *readings_to_json(const struct reading *readings, size_t count, reading_name *name)
{
    cJSON *object = cJSON_CreateObject();
    for (size_t id = 0; id < count; id++)
        if (reading_is_taken(readings[id]))
            json_add_count(object, name(id), reading_value(readings[id]));
    return object;
}

void readings_from_json(struct reading *readings, size_t count, reading_name *name,
                        const cJSON *object)
{
    memset(readings, 0, count * sizeof(*readings));
    if (!cJSON_IsObject(object))
        return;
    /* Members are written in the table's order, so each search starts where the last one ended. */
    size_t id = 0;
    for (const cJSON *member = object->child; member; member = member->next) {
        for (size_t tried = 0; tried < count; tried++) {
            size_t candidate = id;
            id = id + 1 < count ? id + 1 : 0;
            if (strcmp(member->string, name(candidate)) == 0) {
                readings[candidate] = reading_of(json_as_int(member, UNSET));
                break;
            }
        }
    }
}
