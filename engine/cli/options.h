/* A subcommand's options, as rows from which both the parsing and --help come. */
#pragma once

#include <stdint.h>
#include <stdio.h>

#include "base/error.h"

/* The arguments of an option that may be given several times. Free `words`. */
struct option_list {
    const char **words;
    size_t count;
};

struct option_row {
    const char *name;
    const char *argument; /* as --help calls it: "FILE"; "[=N]" if it is optional; NULL for none */
    const char *help;
    const char **value;       /* gets the argument, or "" without one; stays NULL if not given */
    struct option_list *list; /* in place of `value` */
};

struct usage {
    const char *synopsis; /* a line for each form, without "fabcheck" */
    const char *description;
    const struct option_row *rows;
    size_t row_count;
    size_t fewest_words, most_words;
    bool stops_at_word;               /* what follows the first word is not ours */
    bool takes_rest;                  /* what follows "--" is a command line of its own */
    void (*describe_more)(FILE *out); /* after the description; may be NULL */
};

/* Both lists point into argv's words, and end with NULL. */
struct arguments {
    char **words;
    size_t count;
    char **rest; /* NULL without "--" */
    int status;  /* to exit with, when options_parse() returned false */
};

/* False after --help or a mistake, which it has printed. It reorders argv. */
bool options_parse(const struct usage *usage, int argc, char **argv, struct arguments *arguments);
/* Prints the message, unless it is empty, and returns the exit status for bad usage. */
int usage_error(const struct error *error);
bool option_number(const char *name, const char *text, int64_t min, int64_t max, int64_t *value,
                   struct error *error);
bool option_duration(const char *name, const char *text, int64_t *value, struct error *error);
/* Writes " --NAME VALUE" as a shell would need it; nothing for NULL. */
void option_put(FILE *out, const char *name, const char *value);
void option_put_list(FILE *out, const char *name, const struct option_list *list);
/* Writes each word after a space, as a shell would need it. */
void option_put_words(FILE *out, char *const *words);
