/* A fast path in front of json_parse(), for reading many lines that json_print() wrote. cJSON
 * allocates every value and key, and converts every number with strtod(). The scanner builds the
 * same cJSON tree in one block that it reuses, several times faster.
 *
 * It accepts only text that json_print() would write again byte for byte, so accepted text is also
 * known to be strict JSON in clean UTF-8. It declines all else, valid or not: white space,
 * fractions, \u escapes, and very large or deep values. The caller then uses json_parse(). */
#pragma once

#include "base/json.h"

struct json_scanner;

struct json_scanner *json_scanner_create(void) NEVER_NULL;
/* Returns the object that `text` holds, or NULL if the scanner declines it. The tree belongs to the
 * scanner, and lasts until the next call. */
const cJSON *json_scan(struct json_scanner *scanner, const char *text, size_t size);
void json_scanner_destroy(struct json_scanner *scanner);
