#include "plan/problems.h"

#include <stdarg.h>
#include <string.h>

#include "base/text.h"

enum {
    MOST_PROBLEMS = 200
};

static int compare(const void *left, const void *right)
{
    const struct problem *a = left, *b = right;
    if (a->place.line != b->place.line)
        return a->place.line - b->place.line;
    return a->place.column != b->place.column ? a->place.column - b->place.column
                                              : strcmp(a->text, b->text);
}

void problems_add(struct problems *problems, struct place place, const char *format, ...)
{
    if (problems->count == MOST_PROBLEMS) {
        problems->overflowed = true;
        return;
    }
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof(text), format, arguments);
    va_end(arguments);
    for (char *newline = text; (newline = strchr(newline, '\n'));)
        *newline = ' ';

    struct problem problem = {place, text};
    for (size_t i = 0; i < problems->count; i++)
        if (compare(&problem, &problems->list[i]) == 0)
            return;
    problem.text = xstrdup(text);
    *APPEND(problems->list, problems->count) = problem;
}

void problems_print(struct problems *problems, const char *file, FILE *out)
{
    if (problems->count == 0)
        return;
    qsort(problems->list, problems->count, sizeof(*problems->list), compare);
    char *name = text_scrub(xstrdup(file));
    for (size_t i = 0; i < problems->count; i++) {
        struct problem *problem = &problems->list[i];
        fputs(name, out);
        if (problem->place.line)
            fprintf(out, ":%d:%d", problem->place.line, problem->place.column);
        fprintf(out, ": %s\n", text_scrub(problem->text));
    }
    if (problems->overflowed)
        fprintf(out, "%s: there are more mistakes than these %d\n", name, MOST_PROBLEMS);
    free(name);
}

void problems_clear(struct problems *problems)
{
    for (size_t i = 0; i < problems->count; i++)
        free(problems->list[i].text);
    free(problems->list);
    *problems = (struct problems){0};
}
