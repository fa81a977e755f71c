/* A pcapng file of the wire. Each port is an interface, with the frames as they reach it; a frame
 * that a fault touched has a comment, and so one that was dropped is there too. */
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "lab/size.h"

struct capture;

struct capture *capture_open(const char *path, struct lab_size size, struct error *error);
/* `to` counts the ports from 0, a guest at a time. `comment` may be NULL. */
void capture_frame(struct capture *capture, int to, const uint8_t *frame, size_t length,
                   const char *comment);
/* False if anything could not be written. Takes NULL. */
bool capture_close(struct capture *capture, struct error *error);
