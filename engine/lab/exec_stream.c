#include "lab/exec_stream.h"

#include <errno.h>
#include <openssl/evp.h>
#include <string.h>
#include <unistd.h>

enum {
    CHUNK = 48 * 1024
};

ssize_t stream_send(struct channel *channel, int stream, int fd)
{
    unsigned char bytes[CHUNK], text[CHUNK / 3 * 4 + 1];
    ssize_t size = read(fd, bytes, sizeof(bytes));
    if (size < 0 && (errno == EAGAIN || errno == EINTR))
        return -1;
    if (size < 0)
        size = 0;
    EVP_EncodeBlock(text, bytes, (int)size);
    cJSON *message = message_new("data");
    json_put_int(message, "stream", stream);
    json_put_int(message, "size", size);
    json_put_text(message, "base64", (const char *)text);
    channel_send(channel, message);
    return size;
}

uint8_t *stream_bytes(const cJSON *message, size_t *size)
{
    const char *text = json_text(message, "base64");
    uint8_t *bytes = xcalloc(strlen(text), 1);
    int decoded = EVP_DecodeBlock(bytes, (const unsigned char *)text, (int)strlen(text));
    int64_t stated = json_int(message, "size", 0);
    *size = stated > 0 && stated <= decoded ? (size_t)stated : 0;
    return bytes;
}

void stream_ask_for_more(struct channel *channel, int stream)
{
    cJSON *message = message_new("more");
    json_put_int(message, "stream", stream);
    channel_send(channel, message);
}

int stream_of(const cJSON *message)
{
    return (int)((uint64_t)json_int(message, "stream", 0) % STREAMS);
}
