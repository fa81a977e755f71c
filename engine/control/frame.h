/* A message is a JSON object with a "type". On the wire it is a frame: its length as four
 * big-endian bytes, then its text. An empty frame is a heartbeat.
 *
 * These calls block, for processes that have no event loop; channel.h is for those that do. */
#pragma once

#include "base/json.h"

enum {
    FRAME_HEADER = 4
};

#define FRAME_NOT_AN_OBJECT "it sent a message that is not a JSON object"

cJSON *message_new(const char *type) NEVER_NULL;
/* Both fail past the limit on a message. The caller frees the frame. */
char *frame_encode(const cJSON *message, size_t *size, struct error *error);
bool frame_length(const uint8_t header[FRAME_HEADER], size_t *length, struct error *error);
cJSON *frame_decode(const char *text, size_t length, struct error *error);

/* Takes the message. */
bool frame_send(int fd, cJSON *message, struct error *error);
/* Fails with CAUSE_TIMEOUT at the deadline. */
cJSON *frame_receive(int fd, int64_t deadline, struct error *error);
