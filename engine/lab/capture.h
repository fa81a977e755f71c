/* Writes the lab network's frames to a pcapng file. Each guest's port is an interface, with the
 * frames that were sent to it. A frame that a fault changed or dropped is included, with a comment.
 */
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "lab/size.h"

struct capture;

struct capture *capture_open(const char *path, struct lab_size size, struct error *error);
/* `to` is the destination port's index: (guest - 1) * rails + rail. `comment` may be NULL. */
void capture_frame(struct capture *capture, int to, const uint8_t *frame, size_t length,
                   const char *comment);
/* Returns false if anything could not be written. Accepts NULL. */
bool capture_close(struct capture *capture, struct error *error);
