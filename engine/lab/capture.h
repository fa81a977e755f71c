/* A pcapng file of the wire. Each guest is an interface, with the frames as they reach it; a frame
 * that a fault touched has a comment, and so one that was dropped is there too. */
#pragma once

#include <stdint.h>

#include "base/error.h"

struct capture;

struct capture *capture_open(const char *path, int guests, struct error *error);
/* `comment` may be NULL. */
void capture_frame(struct capture *capture, int to, const uint8_t *frame, size_t length,
                   const char *comment);
/* False if anything could not be written. Takes NULL. */
bool capture_close(struct capture *capture, struct error *error);
