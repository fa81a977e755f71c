#include "model/peers.h"

cJSON *side_gather(const struct side *side, const char *step, cJSON *mine, struct error *error)
{
    return side->peers->gather(side->peers, step, mine, error);
}

cJSON *side_exchange(const struct side *side, const char *step, cJSON *mine, struct error *error)
{
    cJSON *all = side_gather(side, step, mine, error);
    if (!all)
        return NULL;
    cJSON *theirs =
        cJSON_DetachItemFromArray(all, side_is_server(side) ? SIDE_CLIENT : SIDE_SERVER);
    cJSON_Delete(all);
    if (!theirs)
        error_set(error, CAUSE_UNKNOWN, "the other side brought nothing to step '%s'", step);
    return theirs;
}

bool side_barrier(const struct side *side, const char *step, struct error *error)
{
    cJSON *all = side_gather(side, step, NULL, error);
    bool met = all != NULL;
    cJSON_Delete(all);
    return met;
}

bool side_agree_on_minimum(const struct side *side, const char *step, int64_t *value,
                           struct error *error)
{
    cJSON *all = side_gather(side, step, cJSON_CreateNumber((double)*value), error);
    if (!all)
        return false;
    const cJSON *brought;
    cJSON_ArrayForEach (brought, all)
        if (json_as_int(brought, *value) < *value)
            *value = json_as_int(brought, *value);
    cJSON_Delete(all);
    return true;
}

bool side_await_client(const struct side *side, int fd, int64_t deadline, struct error *error)
{
    const struct stock *stock = &side->job->stock;
    if (watchdog_poll_long(&side->watchdog, fd, deadline, error))
        return true;
    if (error->cause == CAUSE_TIMEOUT)
        error_set(error, CAUSE_PEER_ABSENT, "no client came to port %d in %s", stock->port,
                  units_duration(stock->wait).text);
    return false;
}
