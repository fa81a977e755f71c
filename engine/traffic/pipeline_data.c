/* What a pipeline carries.
 *
 * Under `verify: sample`, only the ends of a message are written as it is sent. Its middle was
 * written before the start, once for each slot, and is compared after the end, in the messages that
 * are still there. What a read fetches is written before the start too, whatever `verify` is. */
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#include "traffic/payload.h"
#include "traffic/pipeline.h"

/* It changes every byte, and is not its own mirror image. */
#define ADDEND UINT64_C(0x0123456789abcdef)

static uint8_t *target_of(const struct pipeline *line, uint32_t connection, int64_t sequence)
{
    return link_slot(line->link,
                     pipeline_first_target(line) + pipeline_place(line, connection, sequence));
}

static uint8_t *own_of(const struct pipeline *line, uint32_t connection, int64_t sequence)
{
    return link_slot(line->link, pipeline_own_slot(line, connection, sequence));
}

/* After so many atomics. It starts as its own mirror image, so it is the same number to a device
 * that takes memory for big-endian. */
static uint64_t counter_after(uint64_t stream, int64_t atomics)
{
    return ((stream & UINT32_MAX) | __builtin_bswap64(stream & UINT32_MAX)) +
           (uint64_t)atomics * ADDEND;
}

void pipeline_prepare(const struct pipeline *line, uint32_t connection)
{
    struct message message = {line->pipes[connection].outgoing, 0, line->size};
    enum operation operation = line->shape->operation;
    if (operation == OPERATION_ATOMIC && line->is_target)
        memcpy(target_of(line, connection, 0), &(uint64_t){counter_after(message.stream, 0)},
               sizeof(uint64_t));
    else if (operation == OPERATION_READ && line->is_target)
        for (; message.sequence < line->room; message.sequence++)
            pattern_fill(&message, target_of(line, connection, message.sequence), 0, line->size);
    else if (!shape_fetches(line->shape) && line->posts)
        for (; message.sequence < line->window; message.sequence++)
            payload_fill_middle(line->side, &message, own_of(line, connection, message.sequence));
}

/* What a read fetches is the message of its slot there, whatever its own sequence is. */
static struct message_run own_run(const struct pipeline *line, uint32_t connection,
                                  int64_t sequence, uint32_t count)
{
    const struct pipe *pipe = &line->pipes[connection];
    struct message first = shape_fetches(line->shape)
                               ? (struct message){pipe->incoming, sequence % line->room, line->size}
                               : (struct message){pipe->outgoing, sequence, line->size};
    return (struct message_run){first, count, own_of(line, connection, sequence), line->stride};
}

void pipeline_fill(const struct pipeline *line, struct request *request)
{
    struct message_run run =
        own_run(line, request->connection, request->sequence, 1 + request->more);
    if (request->operation == OPERATION_ATOMIC) {
        request->swaps = side_param(line->side, PARAM_ATOMIC) == ATOMIC_COMPARE_SWAP;
        request->expected = counter_after(run.first.stream, request->sequence);
        request->operand = request->swaps ? request->expected + ADDEND : ADDEND;
    } else if (request->operation == OPERATION_READ) {
        pattern_spoil_run(&run);
    } else {
        payload_fill_run(line->side, &run);
    }
}

static uint64_t word_at(const uint8_t *data)
{
    uint64_t word;
    memcpy(&word, data, sizeof(word));
    return word;
}

static bool check_result(struct pipeline *line, uint32_t connection, int64_t sequence,
                         struct error *error)
{
    uint64_t expected = counter_after(line->pipes[connection].incoming, sequence),
             result = word_at(own_of(line, connection, sequence));
    if (side_param(line->side, PARAM_VERIFY) == VERIFY_OFF)
        return true;
    /* The second result is the first that shows the byte order. */
    if (sequence == 1 && result == __builtin_bswap64(expected))
        line->swapped_results = true;
    result = line->swapped_results ? __builtin_bswap64(result) : result;
    if (result == expected) {
        line->side->outcome->counts.bytes_verified += sizeof(result);
        return true;
    }
    return FAIL_AS(error, CAUSE_DATA_CORRUPTION,
                   "atomic %" PRId64 " on connection %u: expected 0x%016" PRIx64
                   " and got 0x%016" PRIx64,
                   sequence + 1, connection + 1, expected, result);
}

bool pipeline_check_own(struct pipeline *line, uint32_t connection, int64_t count,
                        struct error *error)
{
    struct pipe *pipe = &line->pipes[connection];
    int64_t sequence = pipe->completed;
    pipe->completed += count;
    if (!shape_fetches(line->shape)) {
        line->side->outcome->counts.sent += count;
        return true;
    }
    for (struct message_run run; sequence < pipe->completed; sequence += run.count) {
        run = own_run(line, connection, sequence,
                      (uint32_t)MIN(pipe->completed - sequence, pipeline_row(line, sequence)));
        bool ok = line->shape->operation == OPERATION_ATOMIC
                      ? payload_count(line->side, &run.first, connection, line->size, error) &&
                            check_result(line, connection, sequence, error)
                      : payload_take_run(line->side, &run, connection, line->size, error);
        if (!ok)
            return false;
    }
    return true;
}

bool pipeline_check_theirs(const struct pipeline *line, const struct completion *arrival,
                           struct error *error)
{
    uint32_t connection = arrival->connection;
    struct message_run run = {{line->pipes[connection].incoming, arrival->sequence, line->size},
                              1 + arrival->more,
                              link_slot(line->link, arrival->slot),
                              line->stride};
    if (line->shape->operation != OPERATION_WRITE)
        return payload_take_run(line->side, &run, connection, arrival->length, error);
    return payload_count(line->side, &run.first, connection, arrival->length, error) &&
           payload_verify_written(line->side, &run.first, connection, run.data, error);
}

static bool check_middle(const struct pipeline *line, uint32_t connection, int64_t sequence,
                         struct error *error)
{
    bool read = line->shape->operation == OPERATION_READ;
    struct message middle = {line->pipes[connection].incoming,
                             sequence % (read ? line->room : line->window), line->size};
    return payload_verify_middle(line->side, &middle,
                                 (read ? own_of : target_of)(line, connection, sequence), error) ||
           payload_blame(sequence, connection, error);
}

static bool check_counter(const struct pipeline *line, uint32_t connection, int64_t atomics,
                          struct error *error)
{
    uint64_t expected = counter_after(line->pipes[connection].outgoing, atomics),
             found = word_at(target_of(line, connection, 0));
    return side_param(line->side, PARAM_VERIFY) == VERIFY_OFF || found == expected ||
           found == __builtin_bswap64(expected) ||
           FAIL_AS(error, CAUSE_DATA_CORRUPTION,
                   "after %" PRId64
                   " atomics on connection %u, the target should hold 0x%016" PRIx64
                   " and holds 0x%016" PRIx64,
                   atomics, connection + 1, expected, found);
}

/* Writes that nobody attended are counted by the sender's word, which the last ones bear out. */
static bool check_last_messages(const struct pipeline *line, uint32_t connection, int64_t count,
                                struct error *error)
{
    if (!line->notes)
        traffic_counts_receive(&line->side->outcome->counts, count, line->size);
    struct message message = {line->pipes[connection].incoming, MAX(count - line->room, 0),
                              line->size};
    for (; message.sequence < count; message.sequence++)
        if ((!line->notes &&
             !payload_verify_written(line->side, &message, connection,
                                     target_of(line, connection, message.sequence), error)) ||
            !check_middle(line, connection, message.sequence, error))
            return false;
    return true;
}

bool pipeline_check_remains(const struct pipeline *line, uint32_t connection, int64_t their_count,
                            struct error *error)
{
    /* The start of a message that was lost may have landed in any slot. */
    if (!shape_fetches(line->shape))
        return line->lossy || check_last_messages(line, connection, their_count, error);

    line->side->outcome->counts.sent += their_count;
    if (line->shape->operation == OPERATION_ATOMIC)
        return !line->is_target || check_counter(line, connection, their_count, error);
    int64_t count = line->pipes[connection].completed;
    for (int64_t sequence = MAX(count - line->window, 0); sequence < count; sequence++)
        if (!check_middle(line, connection, sequence, error))
            return false;
    return true;
}
