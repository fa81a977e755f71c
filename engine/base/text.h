/* Words as people type them, and people's words made safe to show. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

/* Equal but for case, and for '-' or ' ' in place of '_'. */
bool text_same_word(const char *a, const char *b);

/* Finds the candidate that a mistyped word most likely meant: offer each, then read `best`. */
struct suggestion {
    const char *typed;
    const char *best; /* NULL while nothing is close */
    size_t distance;
};
void suggestion_offer(struct suggestion *suggestion, const char *candidate);

/* Puts '?' for each byte that is not valid UTF-8, or that is part of a control character (other
 * than newline and tab) or of a character that XML forbids. Returns `text`. */
char *text_scrub(char *text);
/* Writes one word for a POSIX shell, quoted if it must be. */
void text_put_shell_word(FILE *out, const char *word);
/* A glob in which only '*' and '?' are special, since ids hold brackets. */
bool text_matches(const char *glob, const char *text);

#define PLURAL(count) ((count) == 1 ? "" : "s")
