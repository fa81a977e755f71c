#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"

void error_set(struct error *error, enum cause cause, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof(error->message), format, arguments);
    va_end(arguments);
    error->cause = cause;
    error->advice[0] = error->awaited[0] = '\0';
}

void error_append(struct error *error, const char *format, ...)
{
    size_t used = strlen(error->message);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message + used, sizeof(error->message) - used, format, arguments);
    va_end(arguments);
}

void error_prepend(struct error *error, const char *format, ...)
{
    struct error before = *error;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof(error->message), format, arguments);
    va_end(arguments);
    error_append(error, "%s", before.message);
}

void error_advise(struct error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->advice, sizeof(error->advice), format, arguments);
    va_end(arguments);
}

void error_note_wait(struct error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->awaited, sizeof(error->awaited), format, arguments);
    va_end(arguments);
    error_append(error, " while waiting for %s", error->awaited);
}

const char *error_advice(const struct error *error)
{
    return *error->advice ? error->advice : cause_advice(error->cause);
}

void log_error(const char *format, ...)
{
    char line[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof(line), format, arguments);
    va_end(arguments);
    fprintf(stderr, "fabcheck: %s\n", text_scrub(line));
}
