/* The pre-shared key: 32 random bytes, kept in a file as hexadecimal. */
#pragma once

#include <stdint.h>

#include "base/error.h"

struct key {
    uint8_t bytes[32];
};

/* A line of hexadecimal digits. */
struct key_text {
    char line[2 * sizeof(struct key) + 2];
};

bool key_draw(struct key_text *text, struct error *error);
/* Writes a new key with mode 0600, and never over an existing file. */
bool key_generate(const char *path, struct error *error);
bool key_parse(struct key *key, const char *text);
/* The path "-" stands for one line of standard input. */
bool key_load(struct key *key, const char *path, struct error *error);
