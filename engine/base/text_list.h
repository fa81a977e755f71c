/* A growing list of sentences, such as a result's warnings. */
#pragma once

#include "base/alloc.h"

/* Ready for use when zeroed. It owns its items. */
struct text_list {
    char **items;
    size_t count;
};

void text_list_add(struct text_list *list, const char *format, ...) PRINTF_LIKE(2, 3);
void text_list_add_all(struct text_list *list, const struct text_list *more);
void text_list_clear(struct text_list *list);
