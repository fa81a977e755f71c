#include "model/peers.h"

const struct step_value *side_gather(const struct side *side, const char *step,
                                     const struct step_value *mine, struct error *error)
{
    return side->peers->gather(side->peers, step, mine, error);
}

const struct step_value *side_exchange(const struct side *side, const char *step,
                                       const struct step_value *mine, struct error *error)
{
    const struct step_value *all = side_gather(side, step, mine, error);
    if (!all)
        return NULL;
    if (all[side_opposite(side)].kind == mine->kind)
        return &all[side_opposite(side)];
    error_set(error, CAUSE_UNKNOWN, "the other side sent no value at step '%s'", step);
    return NULL;
}

bool side_barrier(const struct side *side, const char *step, struct error *error)
{
    return side_gather(side, step, &(struct step_value){.kind = VALUE_NONE}, error) != NULL;
}

bool side_agree_on_minimum(const struct side *side, const char *step, int64_t *value,
                           struct error *error)
{
    const struct step_value mine = {VALUE_NUMBER, .number = *value};
    const struct step_value *all = side_gather(side, step, &mine, error);
    if (!all)
        return false;
    for (int i = 0; i < side_count(side); i++)
        if (all[i].kind == VALUE_NUMBER && all[i].number < *value)
            *value = all[i].number;
    return true;
}
