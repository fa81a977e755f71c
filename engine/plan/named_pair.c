#include "plan/named_pair.h"

#include <string.h>

#include "base/text.h"

static bool find_port(const char *label, const struct rails *rails, const struct host_list *names,
                      size_t *index)
{
    size_t host;
    if (!label || !host_list_locate(names, label, &host, &(const char *){NULL}, NULL))
        return false;
    for (*index = host * rails->count; *index < (host + 1) * rails->count; ++*index)
        if (!rails_leave_out(rails, *index) &&
            strcmp(endpoint_label(rails_endpoint(rails, *index)).text, label) == 0)
            return true;
    return false;
}

static bool is_on_infiniband(const struct pair *pair)
{
    for (int end = 0; end < ENDS; end++)
        if (!pair->ends[end].port || pair->ends[end].port->fabric != FABRIC_INFINIBAND)
            return false;
    return pair->indexes[0] != pair->indexes[1];
}

bool named_pair_find(const char *only, const struct test_case *test_case, const struct rails *rails,
                     const struct host_list *names, struct pair *pair)
{
    const struct pair_pattern *pattern = case_pattern(test_case);
    if (!only || !strchr(only, '/') || test_case->pairs ||
        !(pattern->scatters || pattern->loads_links))
        return false;
    char *text = xstrdup(strrchr(only, '/') + 1), *rest = text;
    *pair = (struct pair){0};
    bool found = find_port(strsep(&rest, "+"), rails, names, &pair->indexes[SIDE_SERVER]) &&
                 find_port(strsep(&rest, "#"), rails, names, &pair->indexes[SIDE_CLIENT]);
    free(text);
    if (!found)
        return false;
    for (int end = 0; end < ENDS; end++)
        pair->ends[end] = *rails_endpoint(rails, pair->indexes[end]);
    char *id = case_id(test_case, pair->ends, 0);
    found = (pair_is_routed(pair) || (pattern->scatters && is_on_infiniband(pair))) &&
            text_matches(only, id);
    free(id);
    return found;
}
