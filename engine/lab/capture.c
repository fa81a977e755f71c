#include "lab/capture.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <sys/time.h>

/* From the pcapng specification. Numbers are in this host's byte order, which a reader learns from
 * the magic. */
enum {
    BLOCK_SECTION = 0x0a0d0d0a,
    BLOCK_INTERFACE = 1,
    BLOCK_PACKET = 6,
    BYTE_ORDER_MAGIC = 0x1a2b3c4d,
    LINK_ETHERNET = 1,
    OPTION_COMMENT = 1,
    OPTION_INTERFACE_NAME = 2,
    ALIGNMENT = 4
};

struct capture {
    FILE *file;
    char *path;
    int failure; /* the first errno */
};

struct bytes {
    const void *data;
    size_t size;
};

static void put(struct capture *capture, const void *data, size_t size)
{
    static const uint8_t zeroes[ALIGNMENT];
    size_t padding = roundup(size, ALIGNMENT) - size;
    if (!capture->failure && size &&
        (fwrite(data, 1, size, capture->file) != size ||
         fwrite(zeroes, 1, padding, capture->file) != padding))
        capture->failure = errno;
}

/* Writes a block with one text option, or with none if `text` is NULL. */
static void put_block(struct capture *capture, uint32_t type, struct bytes fields,
                      struct bytes data, uint16_t option, const char *text)
{
    const uint16_t header[] = {option, text ? (uint16_t)strlen(text) : 0};
    size_t options = text ? 2 * sizeof(header) + roundup(header[1], ALIGNMENT) : 0;
    uint32_t length =
        (uint32_t)(3 * sizeof(length) + fields.size + roundup(data.size, ALIGNMENT) + options);
    put(capture, &type, sizeof(type));
    put(capture, &length, sizeof(length));
    put(capture, fields.data, fields.size);
    put(capture, data.data, data.size);
    if (text) {
        put(capture, header, sizeof(header));
        put(capture, text, header[1]);
        put(capture, &(uint32_t){0}, sizeof(header));
    }
    put(capture, &length, sizeof(length));
}

struct capture *capture_open(const char *path, struct lab_size size, struct error *error)
{
    FILE *file = fopen(path, "we");
    if (!file) {
        error_set(error, CAUSE_UNKNOWN, "cannot write %s: %s", path, strerror(errno));
        return NULL;
    }
    struct capture *capture = xcalloc(1, sizeof(*capture));
    *capture = (struct capture){file, xstrdup(path), 0};

    const struct {
        uint32_t magic;
        uint16_t major, minor;
        int64_t length;
    } section = {BYTE_ORDER_MAGIC, 1, 0, -1};
    const uint16_t interface[4] = {LINK_ETHERNET};
    put_block(capture, BLOCK_SECTION, (struct bytes){&section, sizeof(section)}, (struct bytes){0},
              0, NULL);
    for (int port = 0; port < size.guests * size.rails; port++) {
        char name[40];
        snprintf(name, sizeof(name), "to-lab%d:rxe%d", port / size.rails + 1, port % size.rails);
        put_block(capture, BLOCK_INTERFACE, (struct bytes){interface, sizeof(interface)},
                  (struct bytes){0}, OPTION_INTERFACE_NAME, name);
    }
    return capture;
}

void capture_frame(struct capture *capture, int to, const uint8_t *frame, size_t length,
                   const char *comment)
{
    struct timeval now;
    gettimeofday(&now, NULL);
    uint64_t microseconds = (uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_usec;
    const uint32_t fields[] = {(uint32_t)to, (uint32_t)(microseconds >> 32), (uint32_t)microseconds,
                               (uint32_t)length, (uint32_t)length};
    put_block(capture, BLOCK_PACKET, (struct bytes){fields, sizeof(fields)},
              (struct bytes){frame, length}, OPTION_COMMENT, comment);
}

bool capture_close(struct capture *capture, struct error *error)
{
    if (!capture)
        return true;
    if (fclose(capture->file) != 0 && !capture->failure)
        capture->failure = errno;
    bool ok = !capture->failure || FAIL(error, "the capture %s is cut short: %s", capture->path,
                                        strerror(capture->failure));
    free(capture->path);
    free(capture);
    return ok;
}
