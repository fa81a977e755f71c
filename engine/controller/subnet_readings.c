#include "controller/subnet_readings.h"

#include <string.h>
#include <sys/param.h>

#include "controller/subnet_questions.h"
#include "diagnosis/switch_errors.h"
#include "model/subnet_json.h"

enum {
    /* Of one question, so that its answer fits into a frame and comes in time. */
    MOST_QUERIES = 16384,
    BLOCKS = LAST_UNICAST_LID / LIDS_PER_BLOCK + 1
};

struct query {
    int place;    /* of the port, or of the switch */
    int words[3]; /* the LID; the port's number or the block's; whether to read what it sent */
    const cJSON *answer;
};

/* One subnet's queries. */
struct query_list {
    struct query *queries;
    size_t count, done;
    cJSON *replies; /* they hold the answers */
};

static struct subnet_question next_question(const struct asked_subnet *asked,
                                            const struct query_list *list, const char *what,
                                            const char *key)
{
    if (list->done == list->count || !asked->asker_count)
        return (struct subnet_question){0};
    cJSON *message = subnet_question_new(what, asked->askers->guid),
          *items = json_put(message, key, cJSON_CreateArray());
    for (size_t i = list->done; i < MIN(list->count, list->done + MOST_QUERIES); i++)
        json_push(items,
                  cJSON_CreateIntArray(list->queries[i].words, LENGTH(list->queries[i].words)));
    return (struct subnet_question){asked->askers->host, .message = message};
}

static bool tells_anything(const cJSON *answers)
{
    const cJSON *each;
    cJSON_ArrayForEach (each, answers)
        if (cJSON_IsObject(each) || *json_as_text(each))
            return true;
    return false;
}

/* An asker that learns nothing goes to the end of the line. Its port may be down only for a while.
 */
static void take_answers(struct asked_subnet *asked, struct query_list *list,
                         struct subnet_question *question, const char *what)
{
    const cJSON *answers = json_array(question->reply, what),
                *answer = answers ? answers->child : NULL;
    size_t failures = (size_t)cJSON_GetArraySize(list->replies) - howmany(list->done, MOST_QUERIES);
    json_push(list->replies, question->reply);
    question->reply = NULL;
    if (!tells_anything(answers) && failures + 1 < asked->asker_count) {
        struct subnet_asker failed = asked->askers[0];
        memmove(asked->askers, asked->askers + 1, (asked->asker_count - 1) * sizeof(failed));
        asked->askers[asked->asker_count - 1] = failed;
        return;
    }
    for (size_t end = MIN(list->count, list->done + MOST_QUERIES); list->done < end;) {
        list->queries[list->done++].answer = answer;
        answer = answer ? answer->next : NULL;
    }
}

static void ask_all(const struct subnets *subnets, struct query_list *lists, const char *what,
                    const char *key)
{
    struct subnet_question *questions = xcalloc(subnets->count, sizeof(*questions));
    for (bool any = true; any;) {
        any = false;
        for (size_t i = 0; i < subnets->count; i++)
            questions[i] = next_question(subnets->list[i], &lists[i], what, key);
        subnet_questions_ask(subnets->fleet, questions, subnets->count);
        for (size_t i = 0; i < subnets->count; i++) {
            if (questions[i].message)
                take_answers(subnets->list[i], &lists[i], &questions[i], what);
            any |= questions[i].message != NULL;
            subnet_question_clear(&questions[i]);
        }
    }
    free(questions);
}

static void lists_free(struct query_list *lists, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        free(lists[i].queries);
        cJSON_Delete(lists[i].replies);
    }
    free(lists);
}

/* By the ports' numbers first, so that the nodes take turns. A switch's port that is down has
 * counted why. */
static struct query_list plan_counters(const struct subnet_map *map, enum subnet_extent extent)
{
    const struct subnet *subnet = map->subnet;
    struct query_list list = {.replies = cJSON_CreateArray()};
    for (int number = 1; number <= MOST_NODE_PORTS; number++) {
        for (int node = 0; node < (int)subnet->node_count; node++) {
            int place = subnet_find_port(subnet, node, number);
            if (place == NO_SUBNET_PORT || !subnet->ports[place].lid ||
                (extent == SUBNET_FOR_RUN && !switch_errors_watch(map, place)))
                continue;
            bool wants_sent = extent == SUBNET_FOR_RUN && map->link_of[place] != NO_LINK &&
                              map->is_own[place] && map->routes == ROUTES_HOLD;
            *APPEND(list.queries, list.count) =
                (struct query){place, .words = {subnet->ports[place].lid, number, wants_sent}};
        }
    }
    return list;
}

void subnet_readings_counters(const struct subnets *subnets, enum subnet_extent extent)
{
    struct query_list *lists = xcalloc(subnets->count, sizeof(*lists));
    for (size_t i = 0; i < subnets->count; i++)
        lists[i] = plan_counters(subnets->list[i]->map, extent);
    ask_all(subnets, lists, "counters", "ports");
    for (size_t i = 0; i < subnets->count; i++)
        for (const struct query *query = lists[i].queries;
             query < lists[i].queries + lists[i].count; query++)
            subnets->list[i]->subnet.ports[query->place].counters =
                port_counters_from_json(query->answer);
    lists_free(lists, subnets->count);
}

static int lid_of_switch(const struct subnet *subnet, const struct subnet_node *node)
{
    int lid = 0;
    for (int i = 0; i < node->port_count && node->type == NODE_SWITCH; i++)
        lid = MAX(lid, subnet->ports[node->first_port + i].lid);
    return lid;
}

static struct query_list plan_routes(const struct subnet_map *map, enum subnet_extent extent)
{
    const struct subnet *subnet = map->subnet;
    struct query_list list = {.replies = cJSON_CreateArray()};
    bool is_wanted[BLOCKS] = {false};
    for (size_t port = 0; port < subnet->port_count && map->routes == ROUTES_HOLD; port++)
        if (subnet->ports[port].lid &&
            (extent == SUBNET_WHOLE || map->endpoint_of[port] != NO_ENDPOINT))
            is_wanted[subnet->ports[port].lid / LIDS_PER_BLOCK] = true;
    for (int block = 0; block < BLOCKS; block++)
        for (int node = 0; is_wanted[block] && node < (int)subnet->node_count; node++)
            if (lid_of_switch(subnet, &subnet->nodes[node]))
                *APPEND(list.queries, list.count) = (struct query){
                    node, .words = {lid_of_switch(subnet, &subnet->nodes[node]), block}};
    return list;
}

/* By node: its table of `size` LIDs, or NULL unless all its blocks were read. */
static uint8_t **join_blocks(const struct query_list *list, size_t nodes, size_t size)
{
    uint8_t **tables = (uint8_t **)xcalloc(nodes, sizeof(*tables));
    bool *has_gap = xcalloc(nodes, sizeof(bool));
    for (const struct query *query = list->queries; query < list->queries + list->count; query++) {
        uint8_t **table = &tables[query->place];
        if (has_gap[query->place])
            continue;
        *table = *table ? *table : memset(xcalloc(size, 1), NO_ROUTE, size);
        has_gap[query->place] = !routes_from_text(*table + (size_t)query->words[1] * LIDS_PER_BLOCK,
                                                  LIDS_PER_BLOCK, json_as_text(query->answer));
        if (has_gap[query->place]) {
            free(*table);
            *table = NULL;
        }
    }
    free(has_gap);
    return tables;
}

/* The routes to a port that has gone down are no change that matters. */
static bool have_changed(const struct subnet_map *map, uint8_t *const *tables)
{
    const struct subnet *subnet = map->subnet;
    for (size_t port = 0; port < subnet->port_count; port++) {
        int lid = subnet->ports[port].lid, peer = subnet->ports[port].peer;
        if (map->endpoint_of[port] == NO_ENDPOINT || !lid || peer == NO_SUBNET_PORT ||
            !tables[subnet->ports[peer].node] || tables[subnet->ports[peer].node][lid] == NO_ROUTE)
            continue;
        for (size_t node = 0; node < subnet->node_count; node++)
            if (tables[node] && subnet->nodes[node].routes &&
                tables[node][lid] != subnet->nodes[node].routes[lid])
                return true;
    }
    return false;
}

static void take_routes(struct asked_subnet *asked, const struct query_list *list)
{
    struct subnet *subnet = &asked->subnet;
    if (!list->count)
        return;
    size_t size = ((size_t)list->queries[list->count - 1].words[1] + 1) * LIDS_PER_BLOCK;
    uint8_t **tables = join_blocks(list, subnet->node_count, size);
    if (have_changed(asked->map, tables))
        asked->map->routes = ROUTES_CHANGED;
    asked->map->unread_tables = 0;
    for (size_t node = 0; node < subnet->node_count; node++) {
        if (subnet->nodes[node].routes) {
            free(tables[node]);
            continue;
        }
        subnet->nodes[node].routes = tables[node];
        subnet->nodes[node].route_count = tables[node] ? size : 0;
        asked->map->unread_tables += !tables[node] && subnet->nodes[node].type == NODE_SWITCH;
    }
    free((void *)tables);
}

void subnet_readings_routes(const struct subnets *subnets, enum subnet_extent extent)
{
    struct query_list *lists = xcalloc(subnets->count, sizeof(*lists));
    for (size_t i = 0; i < subnets->count; i++)
        lists[i] = plan_routes(subnets->list[i]->map, extent);
    ask_all(subnets, lists, "routes", "blocks");
    for (size_t i = 0; i < subnets->count; i++)
        take_routes(subnets->list[i], &lists[i]);
    lists_free(lists, subnets->count);
}
