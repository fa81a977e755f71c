/* The pre-shared key: 32 random bytes, kept in a file as hexadecimal. */
#pragma once

#include <stdint.h>

#include "base/error.h"

struct key {
    uint8_t bytes[32];
};

/* Writes a new key with mode 0600, and never over an existing file. */
bool key_generate(const char *path, struct error *error);
bool key_load(struct key *key, const char *path, struct error *error);
