#include "model/cable_plan.h"

#include <ctype.h>
#include <string.h>

struct device_name {
    const char *text;
    int device;
};

static struct planned_end *end_of(struct cable_plan *plan, int end)
{
    return &plan->cables[end / 2].ends[end % 2];
}

static int compare_names(const void *left, const void *right)
{
    const struct device_name *a = left, *b = right;
    int order = strcasecmp(a->text, b->text);
    return order ? order : a->device - b->device;
}

/* The place of the first name that does not sort before `text`. */
static size_t first_name_from(const struct cable_plan *plan, const char *text)
{
    size_t low = 0, high = plan->name_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (strcasecmp(plan->names[middle].text, text) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static struct device_name *find_name(const struct cable_plan *plan, const char *text)
{
    size_t place = first_name_from(plan, text);
    return place < plan->name_count && strcasecmp(plan->names[place].text, text) == 0
               ? &plan->names[place]
               : NULL;
}

/* A domain starts with a letter, so "leaf1.2" and "10.0.0.1" have none. */
static bool starts_domain(const char *text)
{
    return text[0] == '.' && isalpha((unsigned char)text[1]);
}

/* The one name that is `text` with a domain; NULL if there are none or several. */
static struct device_name *find_with_domain(const struct cable_plan *plan, const char *text)
{
    char *start = xasprintf("%s.a", text);
    size_t place = first_name_from(plan, start), length = strlen(text), count = 0;
    free(start);
    while (count < 2 && place + count < plan->name_count &&
           strncasecmp(plan->names[place + count].text, text, length) == 0 &&
           starts_domain(plan->names[place + count].text + length))
        count++;
    return count == 1 ? &plan->names[place] : NULL;
}

/* Of the spellings that differ only in case, the first is kept. */
static void list_names(struct cable_plan *plan)
{
    size_t count = 2 * plan->cable_count;
    plan->names = xcalloc(count + 1, sizeof(*plan->names));
    for (int end = 0; end < (int)count; end++)
        plan->names[end] = (struct device_name){end_of(plan, end)->device_name, end};
    qsort(plan->names, count, sizeof(*plan->names), compare_names);
    for (size_t i = 0; i < count; i++)
        if (!i || strcasecmp(plan->names[i].text, plan->names[plan->name_count - 1].text) != 0)
            plan->names[plan->name_count++].text = xstrdup(plan->names[i].text);
}

/* A name sorts before those that add a domain to it, so they get their devices first. */
static void make_devices(struct cable_plan *plan)
{
    for (size_t i = plan->name_count; i-- > 0;) {
        const struct device_name *longer = find_with_domain(plan, plan->names[i].text);
        plan->names[i].device = longer ? longer->device : (int)plan->device_count;
        if (!longer)
            APPEND(plan->devices, plan->device_count)->ends = NULL;
        plan->devices[plan->names[i].device].name = plan->names[i].text;
    }
    for (int end = 0; end < 2 * (int)plan->cable_count; end++)
        end_of(plan, end)->device = find_name(plan, end_of(plan, end)->device_name)->device;
}

static int compare_ports(const struct planned_end *a, const struct planned_end *b)
{
    return a->device != b->device ? a->device - b->device : strcasecmp(a->port, b->port);
}

static int compare_by_port(const void *left, const void *right, void *plan)
{
    int a = *(const int *)left, b = *(const int *)right;
    int order = compare_ports(end_of(plan, a), end_of(plan, b));
    return order ? order : a - b;
}

static int compare_by_address(const void *left, const void *right, void *plan)
{
    return memcmp(&end_of(plan, *(const int *)left)->address,
                  &end_of(plan, *(const int *)right)->address, sizeof(struct address));
}

static void cable_clear(struct planned_cable *cable)
{
    for (int side = 0; side < 2; side++) {
        free(cable->ends[side].device_name);
        free(cable->ends[side].port);
        free(cable->ends[side].label);
    }
}

/* A patch panel's front and rear ports may have one name. */
static void find_repeats(struct cable_plan *plan, bool *repeats, port_conflict *conflict,
                         void *context)
{
    size_t count = 0;
    int *ends = xcalloc(2 * plan->cable_count + 1, sizeof(*ends));
    for (int end = 0; end < 2 * (int)plan->cable_count; end++)
        if (!end_of(plan, end)->passive)
            ends[count++] = end;
    qsort_r(ends, count, sizeof(*ends), compare_by_port, plan);
    for (size_t i = 1, first = 0; i < count; i++) {
        struct planned_end *kept = end_of(plan, ends[first]), *again = end_of(plan, ends[i]);
        if (compare_ports(kept, again) != 0) {
            first = i;
            continue;
        }
        if (address_is_empty(&kept->address))
            kept->address = again->address;
        if (ends[i] / 2 != ends[first] / 2 &&
            compare_ports(end_of(plan, ends[i] ^ 1), end_of(plan, ends[first] ^ 1)) == 0 &&
            (address_is_empty(&again->address) || address_equal(&kept->address, &again->address)))
            repeats[ends[i] / 2] = true;
        else
            conflict(context, plan, ends[i], ends[first]);
    }
    free(ends);
}

static void drop_repeats(struct cable_plan *plan, port_conflict *conflict, void *context)
{
    bool *repeats = xcalloc(plan->cable_count + 1, sizeof(*repeats));
    find_repeats(plan, repeats, conflict, context);
    size_t kept = 0;
    for (size_t i = 0; i < plan->cable_count; i++)
        if (repeats[i])
            cable_clear(&plan->cables[i]);
        else
            plan->cables[kept++] = plan->cables[i];
    plan->cable_count = kept;
    free(repeats);
}

void cable_plan_finish(struct cable_plan *plan, port_conflict *conflict, void *context)
{
    list_names(plan);
    make_devices(plan);
    drop_repeats(plan, conflict, context);
    for (int end = 0; end < 2 * (int)plan->cable_count; end++) {
        struct planned_device *device = &plan->devices[end_of(plan, end)->device];
        *APPEND(device->ends, device->end_count) = end;
        if (!address_is_empty(&end_of(plan, end)->address))
            *APPEND(plan->by_address, plan->address_count) = end;
    }
    if (plan->by_address)
        qsort_r(plan->by_address, plan->address_count, sizeof(int), compare_by_address, plan);
}

void cable_plan_clear(struct cable_plan *plan)
{
    for (size_t i = 0; i < plan->cable_count; i++)
        cable_clear(&plan->cables[i]);
    for (size_t i = 0; i < plan->device_count; i++)
        free(plan->devices[i].ends);
    for (size_t i = 0; i < plan->name_count; i++)
        free((char *)plan->names[i].text);
    free(plan->cables);
    free(plan->devices);
    free(plan->names);
    free(plan->by_address);
    *plan = (struct cable_plan){0};
}

int cable_plan_find_device(const struct cable_plan *plan, const char *name)
{
    const struct device_name *found = find_name(plan, name);
    found = found ? found : find_with_domain(plan, name);
    char *shorter = xstrdup(name);
    for (size_t at = strlen(shorter); !found && at-- > 0;) {
        if (!starts_domain(name + at))
            continue;
        shorter[at] = '\0';
        /* If the plan has that name with another domain, this is another device. */
        found = find_with_domain(plan, shorter) ? NULL : find_name(plan, shorter);
    }
    free(shorter);
    return found ? found->device : NOT_PLANNED;
}

struct address_owner cable_plan_find_address(const struct cable_plan *plan,
                                             const struct address *address)
{
    size_t low = 0, high = plan->address_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        const struct planned_end *end = cable_plan_end(plan, plan->by_address[middle]);
        if (memcmp(&end->address, address, sizeof(*address)) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    struct address_owner owner = {NOT_PLANNED, NOT_PLANNED};
    for (size_t i = low; i < plan->address_count; i++) {
        const struct planned_end *end = cable_plan_end(plan, plan->by_address[i]);
        if (!address_equal(&end->address, address))
            break;
        if (i > low && end->device != owner.device)
            return (struct address_owner){NOT_PLANNED, NOT_PLANNED};
        owner = (struct address_owner){end->device, i == low ? plan->by_address[i] : NOT_PLANNED};
    }
    return owner;
}
