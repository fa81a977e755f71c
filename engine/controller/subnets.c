#include "controller/subnets.h"

#include "base/key_index.h"
#include "controller/subnet_questions.h"
#include "diagnosis/endpoint.h"
#include "model/subnet_json.h"

struct search {
    struct subnets *subnets;
    struct topology *topology;
    bool takes_others;
    struct key_index own;  /* the GUIDs of the topology's ports */
    struct key_index seen; /* those of the adapters' ports in the subnets so far */
    size_t *subnet_of;     /* by the number in `seen` */
    size_t seen_count;
};

static uint64_t endpoint_guid(const struct endpoint *endpoint)
{
    return endpoint->port ? port_guid(endpoint->port) : 0;
}

/* A port that the host's facts have, and the topology has not, is left out on purpose. */
static bool is_wanted(const struct search *search, const struct host *host, uint64_t guid)
{
    bool is_left_out = false;
    for (size_t i = 0; i < host->port_count; i++)
        is_left_out |= port_guid(&host->ports[i]) == guid;
    return key_index_find(&search->own, &guid) >= 0 ||
           (search->takes_others && guid && !is_left_out);
}

static bool tells_of_a_subnet(enum cause cause)
{
    return cause && cause != CAUSE_NO_DEVICE && cause != CAUSE_UNSUPPORTED;
}

/* That a host has no InfiniBand says less than any other reason. */
static void note_failure(struct search *search, const struct subnet_question *question)
{
    struct error *kept = &search->subnets->why_not;
    if (tells_of_a_subnet(kept->cause))
        return;
    struct error error;
    json_error(question->reply, &error);
    error_prepend(&error, "on %s, ", question->host->name);
    if (!kept->cause || (error.cause != CAUSE_NO_DEVICE && error.cause != kept->cause))
        *kept = error;
}

static void add_subnet(struct search *search, struct asked_subnet *asked)
{
    struct subnets *subnets = search->subnets;
    const struct subnet *subnet = &asked->subnet;
    for (int port = 0; port < (int)subnet->port_count; port++)
        if ((size_t)key_index_add(&search->seen, &subnet->ports[port].guid) == search->seen_count)
            *APPEND(search->subnet_of, search->seen_count) = subnets->count;
    asked->map = topology_add_subnet(search->topology, &asked->subnet);
    *APPEND(subnets->list, subnets->count) = asked;
}

/* NULL if none so far has that port. */
static struct asked_subnet *find_subnet(const struct search *search, uint64_t guid)
{
    int number = key_index_find(&search->seen, &guid);
    return number >= 0 && search->subnet_of ? search->subnets->list[search->subnet_of[number]]
                                            : NULL;
}

static bool discover_from(struct search *search, struct subnet_asker asker)
{
    struct subnet_question question = {asker.host,
                                       .message = subnet_question_new("nodes", asker.guid)};
    struct asked_subnet *asked = xcalloc(1, sizeof(*asked));
    struct error error;
    subnet_questions_ask(search->subnets->fleet, &question, 1);
    const cJSON *json = json_get(question.reply, "subnet");
    bool found = json && subnet_from_json(&asked->subnet, json, &error);
    if (found) {
        asked->askers[asked->asker_count++] = asker;
        add_subnet(search, asked);
    } else {
        if (json)
            json_put_error(question.reply, &error);
        note_failure(search, &question);
        subnet_clear(&asked->subnet);
        free(asked);
    }
    subnet_question_clear(&question);
    return found;
}

/* Where the queries are blocked, each try takes seconds. So only a few hosts may fail. */
static void discover_all(struct search *search, const struct subnet_question *answers, size_t count)
{
    int failed_hosts = 0;
    for (const struct subnet_question *answer = answers; answer < answers + count; answer++) {
        const cJSON *each;
        bool has_failed = false;
        if (answer->reply && !cJSON_GetArraySize(json_array(answer->reply, "ports")))
            note_failure(search, answer);
        cJSON_ArrayForEach (each, json_array(answer->reply, "ports")) {
            struct subnet_asker asker = {answer->host, guid_parse(json_as_text(each))};
            struct asked_subnet *known = find_subnet(search, asker.guid);
            if (!is_wanted(search, asker.host, asker.guid))
                continue;
            if (!known && failed_hosts < MOST_ASKERS)
                has_failed |= !discover_from(search, asker);
            else if (known && known->asker_count < MOST_ASKERS &&
                     known->askers[known->asker_count - 1].host != asker.host)
                known->askers[known->asker_count++] = asker;
        }
        failed_hosts += has_failed;
    }
}

void subnets_discover(struct subnets *subnets, struct fleet *fleet, struct topology *topology,
                      bool takes_others)
{
    struct search search = {subnets, topology, takes_others, .own = {.key_size = sizeof(uint64_t)},
                            .seen = {.key_size = sizeof(uint64_t)}};
    struct subnet_question *questions = xcalloc(fleet->count, sizeof(*questions));
    const struct endpoint *first = topology->endpoints, *end = first + topology->endpoint_count;
    subnets->fleet = fleet;
    for (const struct endpoint *each = first; each < end; each++) {
        uint64_t guid = endpoint_guid(each);
        if (guid)
            key_index_add(&search.own, &guid);
        if (guid)
            questions[each->host - fleet->hosts].host = each->host;
    }
    for (size_t i = 0; i < fleet->count; i++)
        if ((questions[i].host || takes_others) && !fleet->hosts[i].excluded &&
            host_is_reached(&fleet->hosts[i]))
            questions[i] = (struct subnet_question){&fleet->hosts[i],
                                                    .message = subnet_question_new("ports", 0)};
    subnet_questions_ask(fleet, questions, fleet->count);
    discover_all(&search, questions, fleet->count);
    for (const struct endpoint *each = first; each < end; each++)
        subnets->unasked +=
            endpoint_guid(each) &&
            (endpoint_is_alive(each) || (takes_others && each->port->problem.cause)) &&
            key_index_find(&search.seen, &(uint64_t){endpoint_guid(each)}) < 0;
    subnets->was_refused = tells_of_a_subnet(subnets->why_not.cause);
    if (!subnets->why_not.cause) {
        error_set(&subnets->why_not, CAUSE_NO_PERMISSION, "no umad device has their GUIDs");
        error_advise(&subnets->why_not, "A virtual function cannot ask. Add a host that can.");
    }
    for (size_t i = 0; i < fleet->count; i++)
        subnet_question_clear(&questions[i]);
    free(questions);
    free(search.subnet_of);
    key_index_clear(&search.own);
    key_index_clear(&search.seen);
}

/* A port that is down is in no live subnet, and is no reason to have the same switches twice. */
size_t subnets_add_saved(struct topology *topology, const struct saved_subnets *saved)
{
    bool was_empty = !topology->map_count;
    size_t added = 0;
    for (size_t i = 0; i < saved->count; i++) {
        struct key_index lacking = {.key_size = sizeof(uint64_t)};
        struct subnet *subnet = &saved->list[i];
        bool has_any = false;
        for (size_t index = 0; index < topology->endpoint_count; index++)
            if (!topology->places[index].map && endpoint_guid(&topology->endpoints[index]) &&
                (was_empty || endpoint_is_alive(&topology->endpoints[index])))
                key_index_add(&lacking, &(uint64_t){endpoint_guid(&topology->endpoints[index])});
        for (size_t port = 0; port < subnet->port_count; port++)
            has_any |= key_index_find(&lacking, &subnet->ports[port].guid) >= 0;
        if (has_any)
            topology_add_subnet(topology, subnet);
        added += has_any;
        key_index_clear(&lacking);
    }
    return added;
}

void subnets_clear(struct subnets *subnets)
{
    for (size_t i = 0; i < subnets->count; i++) {
        subnet_clear(&subnets->list[i]->subnet);
        free(subnets->list[i]);
    }
    free((void *)subnets->list);
    *subnets = (struct subnets){0};
}
