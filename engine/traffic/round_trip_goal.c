#include "traffic/round_trip_goal.h"

#include <sys/param.h>

#include "base/clock.h"

/* Batches are short, so that a path which slows down cannot make the case much longer than its
 * duration. */
#define LONGEST_BATCH SECOND
enum {
    FASTEST_GROWTH = 8
};

bool round_trip_goal_extend(struct round_trip_goal *goal, const struct side *side,
                            struct error *error)
{
    int64_t duration = side_param(side, PARAM_DURATION);
    bool begun = goal->since != 0;
    if (duration == UNSET || !begun) {
        *goal = (struct round_trip_goal){duration == UNSET ? side_param(side, PARAM_COUNT) : 1,
                                         begun, clock_now()};
        return true;
    }
    int64_t elapsed = clock_now() - goal->since, left = MIN(duration - elapsed, LONGEST_BATCH);
    double growth = MIN((double)left / (double)MAX(elapsed, 1), FASTEST_GROWTH);
    int64_t batch = left > 0 ? 1 + (int64_t)(growth * (double)goal->count) : 0;
    if (!side_agree_on_minimum(side, "more", &batch, error))
        return false;
    goal->count += batch;
    goal->over = batch == 0;
    return true;
}
