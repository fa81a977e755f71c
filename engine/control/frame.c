#include "control/frame.h"

#include <endian.h>
#include <errno.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "control/protocol.h"

cJSON *message_new(const char *type)
{
    cJSON *message = or_abort(cJSON_CreateObject());
    json_add(message, "type", cJSON_CreateString(type));
    return message;
}

static bool within_limit(size_t length, struct error *error)
{
    return length <= MESSAGE_LIMIT ||
           FAIL(error, "a message of %zu bytes is past the limit of 16 MiB a control message",
                length);
}

char *frame_encode(const cJSON *message, size_t *size, struct error *error)
{
    char *text = json_print(message), *frame = NULL;
    size_t length = strlen(text);
    if (within_limit(length, error)) {
        uint32_t header = htobe32((uint32_t)length);
        *size = FRAME_HEADER + length;
        frame = xcalloc(*size + 1, 1);
        memcpy(frame, &header, FRAME_HEADER);
        memcpy(frame + FRAME_HEADER, text, length + 1);
    }
    free(text);
    return frame;
}

bool frame_length(const uint8_t header[FRAME_HEADER], size_t *length, struct error *error)
{
    uint32_t stored;
    memcpy(&stored, header, FRAME_HEADER);
    *length = be32toh(stored);
    return within_limit(*length, error);
}

cJSON *frame_decode(const char *text, size_t length, struct error *error)
{
    cJSON *message = json_parse(text, length);
    if (!message)
        error_set(error, CAUSE_UNKNOWN, FRAME_NOT_AN_OBJECT);
    return message;
}

bool frame_send(int fd, cJSON *message, struct error *error)
{
    size_t size;
    char *frame = frame_encode(message, &size, error);
    bool ok = frame &&
              (file_write_all(fd, frame, size) || FAIL(error, "cannot send: %s", strerror(errno)));
    free(frame);
    cJSON_Delete(message);
    return ok;
}

static bool read_all(int fd, void *data, size_t size, int64_t deadline, struct error *error)
{
    for (size_t done = 0; done < size;) {
        struct pollfd readable = {.fd = fd, .events = POLLIN};
        int ready = poll(&readable, 1, clock_poll_timeout(deadline));
        if (ready == 0)
            return FAIL_AS(error, CAUSE_TIMEOUT, "no answer came in time");
        ssize_t length = ready < 0 ? -1 : read(fd, (char *)data + done, size - done);
        if (length == 0 || (length < 0 && errno != EINTR))
            return FAIL(error, "the connection was closed");
        if (length > 0)
            done += length;
    }
    return true;
}

cJSON *frame_receive(int fd, int64_t deadline, struct error *error)
{
    uint8_t header[FRAME_HEADER];
    size_t length = 0;
    while (length == 0)
        if (!read_all(fd, header, sizeof(header), deadline, error) ||
            !frame_length(header, &length, error))
            return NULL;
    char *text = xcalloc(length, 1);
    cJSON *message =
        read_all(fd, text, length, deadline, error) ? frame_decode(text, length, error) : NULL;
    free(text);
    return message;
}
