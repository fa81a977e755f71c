#include "plan/input_errors.h"

#include <stdarg.h>
#include <string.h>

#include "base/text.h"

enum {
    MOST_ERRORS = 200
};

static int compare(const void *left, const void *right)
{
    const struct input_error *a = left, *b = right;
    if (a->position.line != b->position.line)
        return a->position.line - b->position.line;
    return a->position.column != b->position.column ? a->position.column - b->position.column
                                                    : strcmp(a->text, b->text);
}

void input_errors_add(struct input_errors *errors, struct position position, const char *format,
                      ...)
{
    if (errors->count == MOST_ERRORS) {
        errors->overflowed = true;
        return;
    }
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof(text), format, arguments);
    va_end(arguments);
    for (char *newline = text; (newline = strchr(newline, '\n'));)
        *newline = ' ';

    struct input_error added = {position, text};
    for (size_t i = 0; i < errors->count; i++)
        if (compare(&added, &errors->list[i]) == 0)
            return;
    added.text = xstrdup(text);
    *APPEND(errors->list, errors->count) = added;
}

void input_errors_print(struct input_errors *errors, const char *file, FILE *out)
{
    if (errors->count == 0)
        return;
    qsort(errors->list, errors->count, sizeof(*errors->list), compare);
    char *name = text_scrub(xstrdup(file));
    for (size_t i = 0; i < errors->count; i++) {
        struct input_error *each = &errors->list[i];
        fputs(name, out);
        if (each->position.line)
            fprintf(out, ":%d:%d", each->position.line, each->position.column);
        fprintf(out, ": %s\n", text_scrub(each->text));
    }
    if (errors->overflowed)
        fprintf(out, "%s: there are more mistakes than these %d\n", name, MOST_ERRORS);
    free(name);
}

bool input_errors_report(struct input_errors *errors, const char *file)
{
    bool clean = errors->count == 0;
    input_errors_print(errors, file, stderr);
    input_errors_clear(errors);
    return clean;
}

void input_errors_clear(struct input_errors *errors)
{
    for (size_t i = 0; i < errors->count; i++)
        free(errors->list[i].text);
    free(errors->list);
    *errors = (struct input_errors){0};
}
