#include "base/text_list.h"

#include <stdarg.h>
#include <stdio.h>

void text_list_add(struct text_list *list, const char *format, ...)
{
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof(text), format, arguments);
    va_end(arguments);
    *APPEND(list->items, list->count) = xstrdup(text);
}

void text_list_add_all(struct text_list *list, const struct text_list *more)
{
    for (size_t i = 0; i < more->count; i++)
        *APPEND(list->items, list->count) = xstrdup(more->items[i]);
}

void text_list_clear(struct text_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i]);
    free(list->items);
    *list = (struct text_list){0};
}
