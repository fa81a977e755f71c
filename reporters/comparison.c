#include "reporters/comparison.h"

#include <string.h>

#include "base/key_index.h"
#include "model/id.h"
#include "model/id_hashes.h"
#include "model/journal.h"
#include "reporters/stored_run.h"

/* The share of its earlier speed below which a result has slowed, if it has no min_vs_baseline. */
#define USUAL_BANDWIDTH_SHARE 0.9
#define USUAL_LATENCY_SHARE 0.8

struct earlier_result {
    enum status status;
    enum cause cause;
    struct speed speed;
};

/* The cases, or the ports, that passed in the old run. */
struct passed_names {
    struct key_index keys;
    struct passed_name {
        char *name;
        bool ran_again;
    } * list;
    size_t count;
};

struct comparison {
    cJSON *json, *old_facts;
    struct key_index ids;
    struct earlier_result *earlier; /* by the number in `ids` */
    size_t count;
    struct passed_names cases, ports;
    int64_t common, still_failing;
};

static void note_name(struct passed_names *names, const char *text, size_t length, bool is_new)
{
    uint64_t key = id_hash(text, length);
    int number = is_new ? key_index_find(&names->keys, &key) : key_index_add(&names->keys, &key);
    if (number == (int)names->count)
        APPEND(names->list, names->count)->name = or_abort(strndup(text, length));
    else if (is_new && number >= 0 && names->list)
        names->list[number].ran_again = true;
}

static void note_names(struct comparison *self, const struct stored_result *result, bool is_new)
{
    const struct label ends[] = {stored_port_label(&result->server),
                                 stored_port_label(&result->client)};
    note_name(&self->cases, result->id, id_prefix_length(result->id), is_new);
    for (size_t i = 0; i < LENGTH(ends); i++)
        note_name(&self->ports, ends[i].text, strlen(ends[i].text), is_new);
}

static void take_old_result(void *context, const struct stored_result *result)
{
    struct comparison *self = context;
    if ((size_t)key_index_add(&self->ids, &(uint64_t){id_hash(result->id, strlen(result->id))}) ==
        self->count)
        *APPEND(self->earlier, self->count) = (struct earlier_result){
            result->status, cause_parse(result->explanation.cause), result->speed};
    if (result->status == STATUS_PASS)
        note_names(self, result, false);
}

/* A further repeat is compared with the first. */
static const struct earlier_result *find_earlier(const struct comparison *self, const char *id)
{
    int number = key_index_find(&self->ids, &(uint64_t){id_hash(id, strlen(id))});
    if (number < 0)
        number = key_index_find(&self->ids, &(uint64_t){id_hash(id, id_first_length(id))});
    return number >= 0 && self->earlier ? &self->earlier[number] : NULL;
}

static cJSON *list_result(struct comparison *self, const char *list,
                          const struct stored_result *result)
{
    cJSON *json = json_push(json_array(self->json, list), cJSON_CreateObject());
    json_put_text(json, "id", result->id);
    return json;
}

static void compare_speed(struct comparison *self, const struct stored_result *result,
                          struct speed before)
{
    struct speed now = result->speed;
    int64_t bound;
    if (before.value <= 0 || now.value <= 0 || before.is_latency != now.is_latency)
        return;
    double share = now.is_latency ? (double)before.value / (double)now.value
                                  : (double)now.value / (double)before.value,
           least = units_parse_share(
                       json_text(json_get(result->params, "expect"), "min_vs_baseline"), &bound)
                       ? (double)bound / WHOLE
                   : now.is_latency ? USUAL_LATENCY_SHARE
                                    : USUAL_BANDWIDTH_SHARE;
    if (share >= least)
        return;
    cJSON *json = list_result(self, "slowed", result);
    speed_to_json(before, json_put(json, "old", cJSON_CreateObject()));
    speed_to_json(now, json_put(json, "new", cJSON_CreateObject()));
}

/* A pass that has become a skip is broken too. A known failure is not, unless it had passed. */
static void take_new_result(void *context, const struct stored_result *result)
{
    struct comparison *self = context;
    const struct earlier_result *earlier = find_earlier(self, result->id);
    bool had_passed = earlier && earlier->status == STATUS_PASS,
         had_failed = earlier && !had_passed && earlier->status != STATUS_SKIP;
    self->common += earlier != NULL;
    note_names(self, result, true);
    if (result->status == STATUS_PASS) {
        if (had_passed)
            compare_speed(self, result, earlier->speed);
        else if (had_failed)
            json_put_text(list_result(self, "mended", result), "cause", cause_name(earlier->cause));
    } else if (had_failed || (result->explanation.known_failure && !had_passed)) {
        self->still_failing += result->status != STATUS_SKIP;
    } else if (had_passed || result->status != STATUS_SKIP) {
        cJSON *json = list_result(self, "broke", result);
        json_put_text(json, "status", status_name(result->status));
        json_put_text(json, "cause", result->explanation.cause);
        json_put_text(json, "message", result->explanation.message);
    }
}

static void compare_facts(struct comparison *self, const char *where, const cJSON *before,
                          const cJSON *now)
{
    static const char *const keys[] = {"kernel", "rdma_core", "driver",   "firmware",
                                       "board",  "node_guid", "rate_bps", "mtu"};
    for (size_t i = 0; i < LENGTH(keys); i++) {
        const cJSON *old = json_get(before, keys[i]), *new = json_get(now, keys[i]);
        if (!old || !new || cJSON_IsNull(old) || cJSON_IsNull(new) || cJSON_Compare(old, new, true))
            continue;
        cJSON *json = json_push(json_array(self->json, "changed"), cJSON_CreateObject());
        json_put_text(json, "where", where);
        json_put_text(json, "fact", keys[i]);
        json_put_copy(json, "old", old);
        json_put_copy(json, "new", new);
    }
}

static void take_old_host(void *context, const cJSON *host)
{
    cJSON *copy = cJSON_Duplicate(host, true), *port;
    cJSON_ArrayForEach (port, json_array(copy, "ports"))
        cJSON_DeleteItemFromObjectCaseSensitive(port, "gids");
    json_put(((struct comparison *)context)->old_facts, json_text(host, "name"), copy);
}

static void take_new_host(void *context, const cJSON *host)
{
    struct comparison *self = context;
    const char *name = json_text(host, "name");
    const cJSON *before = json_get(self->old_facts, name), *port, *old_port;
    compare_facts(self, name, before, host);
    cJSON_ArrayForEach (port, json_array(host, "ports")) {
        struct stored_port own = {name, json_text(port, "device"), "",
                                  json_int(port, "device_port", 0)};
        cJSON_ArrayForEach (old_port, json_array(before, "ports"))
            if (json_is(old_port, "device", own.device) &&
                json_int(old_port, "device_port", 0) == own.device_port)
                compare_facts(self, stored_port_label(&own).text, old_port, port);
    }
}

/* It clears the names. Nothing is gone from a run that was not to have everything. */
static void list_gone(struct passed_names *names, cJSON *list, bool is_partial)
{
    for (size_t i = 0; i < names->count; i++) {
        if (!names->list[i].ran_again && !is_partial)
            json_push_text(list, "%s", names->list[i].name);
        free(names->list[i].name);
    }
    free(names->list);
    key_index_clear(&names->keys);
}

static void list_new_problems(const cJSON *old, const cJSON *new, cJSON *list)
{
    const cJSON *problem, *earlier;
    cJSON_ArrayForEach (problem, json_array(new, "problems")) {
        bool is_new = true;
        cJSON_ArrayForEach (earlier, json_array(old, "problems"))
            is_new &= !cJSON_Compare(problem, earlier, true);
        if (is_new)
            json_push(list, cJSON_Duplicate(problem, true));
    }
}

cJSON *comparison_make(const char *old_path, const char *new_path, struct error *error)
{
    static const char *const lists[] = {"broke",      "slowed", "gone_cases",
                                        "gone_ports", "mended", "changed"};
    const struct key_index empty = {.key_size = sizeof(uint64_t)};
    struct comparison self = {cJSON_CreateObject(), cJSON_CreateObject(), empty,
                              .cases.keys = empty, .ports.keys = empty};
    json_put_int(self.json, "format", JOURNAL_FORMAT);
    json_put_text(self.json, "version", FABCHECK_VERSION);
    for (size_t i = 0; i < LENGTH(lists); i++)
        json_put(self.json, lists[i], cJSON_CreateArray());
    cJSON *old = stored_run_read(
              old_path, &(struct stored_run_visitor){take_old_host, take_old_result, &self}, error),
          *new =
              old ? stored_run_read(
                        new_path,
                        &(struct stored_run_visitor){take_new_host, take_new_result, &self}, error)
                  : NULL;
    bool is_partial = json_flag(new, "partial") || !json_flag(new, "complete");
    list_gone(&self.cases, json_array(self.json, "gone_cases"), is_partial);
    list_gone(&self.ports, json_array(self.json, "gone_ports"), is_partial);
    list_new_problems(old, new, json_put(self.json, "new_problems", cJSON_CreateArray()));
    json_put_int(self.json, "in_both", self.common);
    json_put_int(self.json, "still_failing", self.still_failing);
    json_put(self.json, "old", old ? old : cJSON_CreateNull());
    json_put(self.json, "new", new ? new : cJSON_CreateNull());
    cJSON_Delete(self.old_facts);
    key_index_clear(&self.ids);
    free(self.earlier);
    if (!new)
        cJSON_Delete(self.json);
    return new ? self.json : NULL;
}
