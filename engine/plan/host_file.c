#include "plan/host_file.h"

#include <regex.h>
#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "base/units.h"

#define BLANKS " \t"

enum {
    LARGEST_FILE = 8 * MIB,
    SSH_PORT = 22,
    MOST_SLOTS = 512
};

static bool has_line(const char *text, const char *pattern)
{
    regex_t regex;
    if (regcomp(&regex, pattern, REG_EXTENDED | REG_NEWLINE | REG_NOSUB) != 0)
        abort();
    bool found = regexec(&regex, text, 0, NULL, 0) == 0;
    regfree(&regex);
    return found;
}

/* Comments are blanked, and every line ends with a newline alone. The caller frees it. */
static char *read_text(const char *path, struct error *error)
{
    size_t size;
    bool whole = true, in_comment = false;
    char *bytes = file_read(path, LARGEST_FILE, &size, error);
    if (!bytes)
        return NULL;
    char *text = size > LARGEST_FILE ? NULL : text_decode(bytes, &size, &whole);
    free(bytes);
    for (size_t i = 0; text && i < size; i++) {
        if (text[i] == '\r')
            text[i] = text[i + 1] == '\n' ? ' ' : '\n';
        in_comment = text[i] == '#' || (in_comment && text[i] != '\n');
        if (in_comment && text[i])
            text[i] = ' ';
    }
    if (text && whole && strlen(text) == size)
        return text;
    error_set(error, CAUSE_UNKNOWN, "%s is %s", path,
              text ? "not text in UTF-8, or in UTF-16 with a byte order mark"
                   : "past the limit of 8 MiB");
    free(text);
    return NULL;
}

static bool is_for_ansible(const char *text)
{
    return has_line(text, "^ *\\[[A-Za-z_][A-Za-z0-9_-]*(:vars|:children)?\\] *$") ||
           has_line(text, "[ \t]ansible_[a-z_]+ *[=:]") ||
           has_line(text, "^[A-Za-z0-9_-]+: *\n[ \n]* (hosts|children|vars): *$");
}

static bool advise_on_ansible(const char *path, struct error *error)
{
    char *word = NULL;
    size_t size;
    FILE *out = or_abort(open_memstream(&word, &size));
    text_put_shell_word(out, path);
    fclose(out);
    error_set(error, CAUSE_UNKNOWN,
              "%s is an inventory for Ansible. List its hosts, and give that list:\n"
              "  ansible -i %s all --list-hosts >hosts.txt\n"
              "  fabcheck ... --ssh @hosts.txt\n"
              "Its ansible_host, ansible_user and ansible_port belong in your ssh configuration",
              path, word);
    free(word);
    return false;
}

/* MPICH writes a host's slots where a port would be. */
static bool check_port(const char *name, struct error *error)
{
    const char *colon = strchr(name, ':');
    char *end = NULL;
    long port = colon ? strtol(colon + 1, &end, 10) : 0;
    if (!colon || *end || port == SSH_PORT || port > MOST_SLOTS)
        return true;
    return end == colon + 1
               ? FAIL(error, "'%s' is no host; an inventory goes with --inventory", name)
               : FAIL(error,
                      "'%s' would be the TCP port %ld. If that counts MPI's slots, write '%.*s "
                      "slots=%ld'",
                      name, port, (int)(colon - name), name, port);
}

/* A host may come again, as it does for each of its processors in PBS's list. */
static bool add_line(struct host_list *list, char *line, struct error *error)
{
    line += strspn(line, BLANKS);
    char *rest = line + strcspn(line, BLANKS);
    if (!*line || (strncmp(line, "hosts (", strlen("hosts (")) == 0 && strstr(line, "):")))
        return true;
    if (rest[strspn(rest, BLANKS)] &&
        !has_line(rest, "^([ \t]+(slots|max[-_]slots|cpu|count) *= *[0-9]+)+[ \t]*$"))
        return FAIL(error, "'%.200s' is not one host, with at most MPI's slots=N after it", line);
    *rest = '\0';
    struct host_list own = {.also_allowed = list->also_allowed};
    bool ok = host_list_add(&own, line, error);
    for (size_t i = 0; ok && i < own.count; i++)
        ok = host_list_has(list, own.names[i]) ||
             (check_port(own.names[i], error) && host_list_add(list, own.names[i], error));
    host_list_clear(&own);
    return ok;
}

static bool add_lines(struct host_list *list, char *text, const char *path, struct error *error)
{
    size_t before = list->count;
    for (int number = 1; text; number++)
        if (!add_line(list, strsep(&text, "\n"), error)) {
            error_prepend(error, "%s:%d: ", path, number);
            return false;
        }
    return list->count > before || list->file_may_be_empty || FAIL(error, "%s names no host", path);
}

bool host_file_add_option(struct host_list *list, const char *text, struct error *error)
{
    if (*text != '@')
        return host_list_add(list, text, error);
    const char *path = text + 1;
    char *lines = read_text(path, error);
    bool ok = lines && (is_for_ansible(lines) ? advise_on_ansible(path, error)
                                              : add_lines(list, lines, path, error));
    free(lines);
    return ok;
}

void host_file_advise(const char *path, struct error *error)
{
    struct host_list list = {.also_allowed = "@"};
    char *text = read_text(path, error);
    if (text && is_for_ansible(text))
        advise_on_ansible(path, error);
    else if (text && add_lines(&list, text, path, error))
        error_set(error, CAUSE_UNKNOWN, "%s is a list of hosts, so give it as --ssh @%s", path,
                  path);
    else
        error_set(error, CAUSE_UNKNOWN, "%s", "");
    host_list_clear(&list);
    free(text);
}
