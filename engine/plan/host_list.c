#include "plan/host_list.h"

#include <ctype.h>
#include <search.h>
#include <string.h>

#include "base/text.h"

enum {
    LONGEST_HOST = 255,
    MOST_DIGITS = 9
};

struct item {
    const char *name;
    size_t index;
};

static int compare_entries(const void *left, const void *right)
{
    return strcasecmp(((const struct item *)left)->name, ((const struct item *)right)->name);
}

static const struct item *find(const struct host_list *list, const char *name)
{
    struct item *const *found = tfind(&(struct item){name, 0}, &list->index, compare_entries);
    return found ? *found : NULL;
}

static bool append(struct host_list *list, const char *name, struct error *error)
{
    if (list->count == MOST_HOSTS)
        return FAIL(error, "the list is past the limit of 8,192 hosts");
    for (const char *letter = name; *letter; letter++)
        if (*name == '-' || (!isalnum((unsigned char)*letter) && !strchr("-._:%", *letter) &&
                             !(strchr("[]", *letter) && strchr(name, ':')) &&
                             !(list->also_allowed && strchr(list->also_allowed, *letter))))
            return FAIL(error, "'%s' is not a host's name or address", name);
    if (find(list, name))
        return FAIL(error, "the host '%s' is listed twice", name);
    struct item *entry = xcalloc(1, sizeof(*entry));
    entry->index = list->count;
    entry->name = *APPEND(list->names, list->count) = xstrdup(name);
    or_abort(tsearch(entry, &list->index, compare_entries));
    return true;
}

static bool read_bound(const char **at, long *bound, int *digits)
{
    *at += strspn(*at, " ");
    *digits = (int)strspn(*at, "0123456789");
    *bound = strtol(*at, NULL, 10);
    *at += *digits;
    *at += strspn(*at, " ");
    return *digits > 0 && *digits <= MOST_DIGITS;
}

/* Reads "7" or "01-16". All numbers are padded to the width of the first. */
static bool read_range(const char **at, long *low, long *high, int *width)
{
    if (!read_bound(at, low, width))
        return false;
    *high = *low;
    if (**at == '-') {
        (*at)++;
        if (!read_bound(at, high, &(int){0}))
            return false;
    }
    return *low <= *high && (**at == ',' || **at == ']');
}

// NOLINTNEXTLINE(misc-no-recursion): each level uses up one range of a name of bounded length
static bool expand(struct host_list *list, const char *name, struct error *error)
{
    if (strlen(name) > LONGEST_HOST)
        return FAIL(error, "the host name '%.40s...' is too long", name);
    /* An IPv6 address has brackets of its own. */
    bool bracketed = *name == '[' && name[strcspn(name, ":]")] == ':';
    const char *open = strchr(name + bracketed, '['), *close = open ? strchr(open, ']') : NULL;
    if (open && !close)
        return FAIL(error, "'%s' lacks a ']'", name);
    if (!open)
        return append(list, name, error);

    for (const char *at = open; at != close;) {
        long low, high;
        int width;
        at++;
        if (!read_range(&at, &low, &high, &width))
            return FAIL(error, "in '%s', a range is rising numbers, such as [01-16] or [1-4,7]",
                        name);
        for (long number = low; number <= high; number++) {
            char *next =
                xasprintf("%.*s%0*ld%s", (int)(open - name), name, width, number, close + 1);
            bool ok = expand(list, next, error);
            free(next);
            if (!ok)
                return false;
        }
    }
    return true;
}

bool host_list_add(struct host_list *list, const char *text, struct error *error)
{
    static const char separators[] = ", \t\r\n";
    size_t before = list->count;
    for (text += strspn(text, separators); *text; text += strspn(text, separators)) {
        size_t length = 0;
        for (bool inside = false; text[length] && (inside || !strchr(separators, text[length]));
             length++)
            inside = text[length] == '[' || (inside && text[length] != ']');
        char *name = or_abort(strndup(text, length));
        bool ok = expand(list, name, error);
        free(name);
        if (!ok)
            return false;
        text += length;
    }
    return list->count > before || FAIL(error, "the list of hosts is empty");
}

bool host_list_has(const struct host_list *list, const char *name)
{
    return find(list, name) != NULL;
}

bool host_list_locate(const struct host_list *list, const char *text, size_t *host,
                      const char **port, struct error *error)
{
    char *name = xstrdup(text);
    const struct item *entry;
    for (char *colon; !(entry = find(list, name)) && (colon = strrchr(name, ':'));)
        *colon = '\0';
    if (entry) {
        *host = entry->index;
        *port = text[strlen(name)] ? text + strlen(name) + 1 : NULL;
    } else if (error) {
        struct suggestion suggestion = {.typed = name};
        for (size_t i = 0; i < list->count; i++)
            suggestion_offer(&suggestion, list->names[i]);
        error_set(error, CAUSE_UNKNOWN, "'%.300s' is on none of this run's hosts", text);
        if (suggestion.best)
            error_append(error, "; did you mean '%s'?", suggestion.best);
    }
    free(name);
    return entry != NULL;
}

void host_list_clear(struct host_list *list)
{
    tdestroy(list->index, free);
    for (size_t i = 0; i < list->count; i++)
        free(list->names[i]);
    free(list->names);
    *list = (struct host_list){0};
}
