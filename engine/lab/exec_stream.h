/* A command's standard streams over a channel. Each "data" message is answered by "more" once it
 * has been written, so a slow reader holds up its writer instead of filling memory. */
#pragma once

#include "control/channel.h"

enum {
    STREAMS = 3
};

/* Reads `fd` once and sends the bytes, or the end of the stream. Returns their number, or -1 if
 * there is nothing to read yet. */
ssize_t stream_send(struct channel *channel, int stream, int fd);
/* The bytes of a "data" message; none at the end of the stream. The caller frees them. */
uint8_t *stream_bytes(const cJSON *message, size_t *size) NEVER_NULL;
void stream_ask_for_more(struct channel *channel, int stream);
/* Which stream a message is about, from 0 to 2. */
int stream_of(const cJSON *message);
