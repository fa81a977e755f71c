#include "base/json_scanner.h"

#include <limits.h>
#include <string.h>
#include <sys/param.h>

#include "base/text.h"

enum {
    LONGEST_TEXT = 128 * 1024,
    MOST_VALUES = 8192,
    DEEPEST = 16,
    MOST_DIGITS = 15 /* cJSON prints a longer integer with an exponent */
};

/* Only the part of it that a line needs is ever touched. */
struct json_scanner {
    size_t value_count;
    bool beyond_ascii;
    char text[LONGEST_TEXT + 1]; /* a copy, in which strings are decoded; a NUL stops every loop */
    cJSON values[MOST_VALUES];
};

/* Each scan_ function returns the position after what it read, or NULL to decline. */

static bool is_ordinary(char byte)
{
    return byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\';
}

/* The character that a backslash and `letter` stand for; NUL if json_print() never writes them. */
static char unescape(char letter)
{
    static const char letters[] = "\"\\bfnrt", meanings[] = "\"\\\b\f\n\r\t";
    return meanings[strchrnul(letters, letter) - letters];
}

static char *scan_string(struct json_scanner *scanner, char *at, char **string)
{
    if (*at != '"')
        return NULL;
    *string = ++at;
    while (is_ordinary(*at))
        at++;
    char *decoded = at;
    for (; *at != '"'; at++) {
        char byte = *at;
        if (byte == '\\')
            byte = unescape(*++at);
        else if ((unsigned char)byte < ' ')
            return NULL;
        if (!byte)
            return NULL;
        scanner->beyond_ascii |= (unsigned char)byte > '~';
        *decoded++ = byte;
    }
    *decoded = '\0';
    return at + 1;
}

static char *scan_integer(char *at, cJSON *value)
{
    bool negative = *at == '-';
    const char *first = at += negative;
    int64_t number = 0;
    for (; *at >= '0' && *at <= '9' && at - first < MOST_DIGITS; at++)
        number = 10 * number + (*at - '0');
    if (at == first || (*first == '0' && (negative || at - first > 1)))
        return NULL;
    number = negative ? -number : number;
    value->type = cJSON_Number;
    value->valuedouble = (double)number;
    value->valueint = (int)MAX(MIN(number, INT_MAX), INT_MIN);
    return at;
}

static char *scan_word(char *at, const char *word, int type, cJSON *value)
{
    value->type = type;
    for (; *word; word++)
        if (*at++ != *word)
            return NULL;
    return at;
}

/* Of an object or an array, it reads only the opening bracket. */
static char *scan_value(struct json_scanner *scanner, char *at, cJSON *value)
{
    switch (*at) {
    case '"':
        value->type = cJSON_String;
        return scan_string(scanner, at, &value->valuestring);
    case '{':
        return scan_word(at, "{", cJSON_Object, value);
    case '[':
        return scan_word(at, "[", cJSON_Array, value);
    case 'n':
        return scan_word(at, "null", cJSON_NULL, value);
    case 't':
        return scan_word(at, "true", cJSON_True, value);
    case 'f':
        return scan_word(at, "false", cJSON_False, value);
    default:
        return scan_integer(at, value);
    }
}

/* Adds the next member or element to `parent`. As in cJSON, the first one's `prev` is the last. */
static char *scan_child(struct json_scanner *scanner, char *at, cJSON *parent)
{
    if (scanner->value_count == MOST_VALUES || (parent->child && *at++ != ','))
        return NULL;
    cJSON *child = &scanner->values[scanner->value_count++];
    *child = (cJSON){0};
    if (parent->child) {
        child->prev = parent->child->prev;
        child->prev->next = child;
    } else {
        parent->child = child;
    }
    parent->child->prev = child;
    if (parent->type == cJSON_Object) {
        at = scan_string(scanner, at, &child->string);
        if (!at || *at++ != ':')
            return NULL;
    }
    return scan_value(scanner, at, child);
}

static char *scan_object(struct json_scanner *scanner, char *at)
{
    cJSON *open[DEEPEST] = {scanner->values};
    scanner->values[0] = (cJSON){.type = cJSON_Object};
    scanner->value_count = 1;
    if (*at++ != '{')
        return NULL;
    for (size_t depth = 1; depth > 0;) {
        cJSON *parent = open[depth - 1];
        if (*at == (parent->type == cJSON_Object ? '}' : ']')) {
            at++;
            depth--;
            continue;
        }
        at = scan_child(scanner, at, parent);
        if (!at || depth == DEEPEST)
            return NULL;
        if (parent->child->prev->type & (cJSON_Object | cJSON_Array))
            open[depth++] = parent->child->prev;
    }
    return at;
}

static bool needs_scrubbing(const char *text, size_t size)
{
    char *scrubbed = text_scrub(or_abort(strndup(text, size)));
    bool changed = memcmp(scrubbed, text, size) != 0;
    free(scrubbed);
    return changed;
}

struct json_scanner *json_scanner_create(void)
{
    return or_abort(malloc(sizeof(struct json_scanner)));
}

const cJSON *json_scan(struct json_scanner *scanner, const char *text, size_t size)
{
    if (size > LONGEST_TEXT)
        return NULL;
    memcpy(scanner->text, text, size);
    scanner->text[size] = '\0';
    scanner->beyond_ascii = false;
    if (scan_object(scanner, scanner->text) != scanner->text + size ||
        (scanner->beyond_ascii && needs_scrubbing(text, size)))
        return NULL;
    return scanner->values;
}

void json_scanner_destroy(struct json_scanner *scanner)
{
    free(scanner);
}
