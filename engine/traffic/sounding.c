#include "traffic/sounding.h"

#include <sys/param.h>

#include "base/clock.h"

/* Once a volley has begun to arrive, this much silence ends it. */
#define QUIET (100 * MILLISECOND)

enum {
    TAGS_PER_VOLLEY = 32,
    RUNGS = 12,
    /* Small ones after the others, so that the receiver need not wait in vain. */
    ESCORTS = 3,
    /* Packets are padded to this. */
    GRAIN = 4,
    MOST_VOLLEYS = 10
};

struct volley {
    int count, plain_from;
    int sizes[LARGEST_VOLLEY];
    /* As the other side tells: */
    uint32_t arrived; /* a bit for each */
    int dscp;
    int64_t delay;
};

struct sounder {
    const struct side *side;
    struct medium *medium;
    int64_t volleys;
};

static bool listen_for(const struct sounder *sounder, int64_t count, cJSON *heard,
                       struct error *error)
{
    const struct side *side = sounder->side;
    int64_t since = clock_now(), sent_dscp = MAX(params_traffic_class(&side->job->params), 0) / 4;
    uint32_t arrived = 0;
    int dscp = -1;
    /* One that comes twice counts once, and cannot keep the wait going. */
    for (int64_t deadline = since + side->watchdog.timeout; __builtin_popcount(arrived) < count;) {
        struct sighting sighting;
        if (!sounder->medium->receive(sounder->medium, MAX(deadline - clock_now(), 0), &sighting,
                                      error))
            return false;
        if (sighting.tag == UNSET)
            break;
        int64_t place = sighting.tag - sounder->volleys * TAGS_PER_VOLLEY;
        if (place < 0 || place >= count || (arrived >> place & 1))
            continue;
        if (!arrived)
            json_put_int(heard, "delay", clock_now() - since);
        arrived |= UINT32_C(1) << place;
        deadline = clock_now() + QUIET;
        /* Any change counts, even of a single datagram. */
        if (place < CLASSED_DATAGRAMS && (dscp < 0 || dscp == sent_dscp))
            dscp = sighting.dscp;
    }
    json_put_int(heard, "arrived", arrived);
    json_put_int(heard, "dscp", dscp);
    return true;
}

static bool fire(struct sounder *sounder, struct volley *volley, struct error *error)
{
    const struct side *side = sounder->side;
    for (int i = 0; i < volley->count; i++)
        if (!sounder->medium->send(sounder->medium, sounder->volleys * TAGS_PER_VOLLEY + i,
                                   volley->sizes[i], i >= volley->plain_from, error))
            return false;
    cJSON *coming = side_exchange(side, "sent", cJSON_CreateNumber(volley->count), error);
    cJSON *heard = cJSON_CreateObject();
    bool ok =
        coming && listen_for(sounder, MIN(json_as_int(coming, 0), LARGEST_VOLLEY), heard, error);
    cJSON_Delete(coming);
    if (!ok) {
        cJSON_Delete(heard);
        return false;
    }
    cJSON *told = side_exchange(side, "heard", heard, error);
    if (!told)
        return false;
    volley->arrived = (uint32_t)json_int(told, "arrived", 0);
    volley->dscp = (int)json_int(told, "dscp", -1);
    volley->delay = json_int(told, "delay", 0);
    cJSON_Delete(told);
    sounder->volleys++;
    return true;
}

static bool sound_small(struct sounder *sounder, struct probe_result *probe_result,
                        struct error *error)
{
    struct volley volley = {.count = LARGEST_VOLLEY, .plain_from = CLASSED_DATAGRAMS};
    for (int i = 0; i < volley.count; i++)
        volley.sizes[i] = SMALL_DATAGRAM;
    if (!fire(sounder, &volley, error))
        return false;
    probe_result->plain = __builtin_popcount(volley.arrived >> CLASSED_DATAGRAMS);
    probe_result->classed = __builtin_popcount(volley.arrived) - probe_result->plain;
    probe_result->dscp = volley.dscp;
    probe_result->delay = volley.delay;
    return true;
}

/* `low` has crossed and `high` has not. A size is believed to vanish only after a whole volley of
 * it has, so that chance losses only make the search longer. */
struct search {
    int low, high;
    bool climbing; /* the next volley is a ladder between the two */
    bool over;
};

static struct volley aim(const struct search *search)
{
    struct volley volley = {.count = search->over ? 0 : RUNGS + ESCORTS,
                            .plain_from = LARGEST_VOLLEY};
    int grains = (search->high - search->low) / GRAIN;
    for (int i = 0; i < volley.count; i++)
        volley.sizes[i] = i >= RUNGS ? SMALL_DATAGRAM
                          : search->climbing
                              ? search->low + GRAIN * howmany(grains * (i + 1), RUNGS + 1)
                              : search->high;
    return volley;
}

static void narrow(struct search *search, const struct volley *volley, int largest)
{
    for (int i = 0; i < RUNGS; i++)
        if (volley->arrived >> i & 1)
            search->low = MAX(search->low, volley->sizes[i]);
    for (int i = 0; i < RUNGS; i++)
        if (volley->sizes[i] > search->low)
            search->high = MIN(search->high, volley->sizes[i]);

    bool confirmed = !search->climbing && search->low < search->high;
    if (search->low >= search->high)
        search->high = largest;
    search->climbing = search->high - search->low > GRAIN;
    search->over = search->low == largest || (confirmed && !search->climbing);
}

static bool sound_sizes(struct sounder *sounder, struct probe_result *probe_result,
                        struct error *error)
{
    int largest = sounder->medium->largest / GRAIN * GRAIN;
    /* On a very lossy path, a size can vanish by chance. */
    struct search search = {SMALL_DATAGRAM, largest,
                            .over = largest <= SMALL_DATAGRAM ||
                                    4 * probe_result->classed < 3 * CLASSED_DATAGRAMS};
    probe_result->largest = search.over ? 0 : largest;
    while (sounder->volleys <= MOST_VOLLEYS) {
        int64_t both_over = search.over;
        if (!side_agree_on_least(sounder->side, "over", &both_over, error))
            return false;
        if (both_over)
            break;
        struct volley volley = aim(&search);
        if (!fire(sounder, &volley, error))
            return false;
        if (!search.over)
            narrow(&search, &volley, largest);
    }
    probe_result->limit = probe_result->largest && search.low < largest ? search.low : 0;
    return true;
}

bool sounding_run(const struct side *side, struct medium *medium, struct probe_result *probe_result,
                  struct error *error)
{
    struct sounder sounder = {side, medium, 0};
    return side_barrier(side, STEP_START, error) && sound_small(&sounder, probe_result, error) &&
           sound_sizes(&sounder, probe_result, error);
}
