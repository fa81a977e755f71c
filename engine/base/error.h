/* The one error convention: a function that can fail returns false or NULL, and fills in the
 * caller's `struct error`. Library conventions are converted where the library is called. */
#pragma once

#include "base/alloc.h"
#include "base/cause.h"

struct error {
    enum cause cause; /* CAUSE_NONE while nothing is wrong */
    char message[2048];
    char advice[320];  /* if empty, error_advice() gives the cause's advice */
    char awaited[160]; /* what a failed wait was waiting for; else empty */
};

void error_set(struct error *error, enum cause cause, const char *format, ...) PRINTF_LIKE(3, 4);
void error_append(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);
void error_prepend(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);

void error_advise(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);
/* Records what a failed wait was for, and appends " while waiting for ..." to the message. */
void error_note_wait(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);
const char *error_advice(const struct error *error);

/* For `return FAIL(...)`. They are macros so that the static analyser sees the false. */
#define FAIL_AS(error, cause, ...) (error_set(error, cause, __VA_ARGS__), false)
#define FAIL(error, ...) FAIL_AS(error, CAUSE_UNKNOWN, __VA_ARGS__)

/* Prints one line on standard error, after the program's name, with control characters replaced. */
void log_error(const char *format, ...) PRINTF_LIKE(1, 2);
