#include "unit.h"

#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/process.h"
#include "control/channel.h"

static void on_message(void *context, const cJSON *message)
{
    error_append(context, "%s ", json_text(message, "type"));
}

static void on_closed(void *context, const char *why)
{
    error_append(context, "closed: %s", why);
}

/* What a channel makes of these bytes, arriving one at a time. */
static struct error hear(const char *bytes, size_t size)
{
    static const struct channel_handler handler = {on_message, on_closed, .heartbeats = false};
    struct error heard = {0};
    struct event_base *loop = event_base_new();
    int ends[2];
    assert_true(process_socket_pair(ends, &heard));
    struct channel *channel = channel_new(loop, ends[0], NULL, &handler, &heard);
    for (size_t i = 0; i < size; i++) {
        assert_true(file_write_all(ends[1], bytes + i, 1));
        event_base_loop(loop, EVLOOP_NONBLOCK);
    }
    channel_free(channel);
    event_base_free(loop);
    close(ends[1]);
    return heard;
}

#define EXPECT(bytes, expected) \
    do { \
        struct error heard = hear(bytes, sizeof(bytes) - 1); \
        assert_string_equal(heard.message, expected); \
    } while (0)

TEST(frames_are_put_together_and_heartbeats_pass_unseen)
{
    EXPECT("\0\0\0\x0c{\"type\":\"a\"}\0\0\0\0\0\0\0\x0c{\"type\":\"b\"}\0\0\0\x0c{", "a b ");
}

TEST(a_frame_past_the_limit_is_refused_by_its_header_alone)
{
    EXPECT("\x01\0\0\0", "");
    EXPECT("\x01\0\0\x01",
           "closed: a message of 16777217 bytes is past the limit of 16 MiB a control message");
}

TEST(anything_but_one_object_closes_the_channel)
{
    EXPECT("\0\0\0\x02[]\0\0\0\x02{}", "closed: it sent a message that is not a JSON object");
    EXPECT("\0\0\0\x03{}x", "closed: it sent a message that is not a JSON object");
}

/* Two channels that are connected to each other. */
struct ends {
    struct event_base *loop;
    struct tls *tls[2];
    struct channel *channels[2];
    int received; /* by the second */
    size_t bytes;
    struct error closed;
};

static void count_message(void *context, const cJSON *message)
{
    struct ends *ends = context;
    assert_int_equal(json_int(message, "number", -1), ends->received++);
    ends->bytes += strlen(json_text(message, "text"));
}

static void note_closed(void *context, const char *why)
{
    error_set(&((struct ends *)context)->closed, CAUSE_UNKNOWN, "%s", why);
}

static void connect_ends(struct ends *ends, bool encrypted)
{
    static const struct channel_handler handler = {count_message, note_closed, .heartbeats = false};
    int fds[2];
    *ends = (struct ends){.loop = event_base_new()};
    assert_true(process_socket_pair(fds, &ends->closed));
    for (int i = 0; i < 2; i++) {
        if (encrypted)
            ends->tls[i] =
                tls_new_with(i ? TLS_SERVER : TLS_CLIENT, &(struct key){{1}}, &ends->closed);
        ends->channels[i] = channel_new(ends->loop, fds[i], ends->tls[i], &handler, ends);
    }
}

static void free_ends(struct ends *ends)
{
    for (int i = 0; i < 2; i++) {
        channel_free(ends->channels[i]);
        tls_free(ends->tls[i]);
    }
    event_base_free(ends->loop);
}

static cJSON *numbered(int number, size_t size)
{
    char *text = memset(xcalloc(size + 1, 1), 'x', size);
    cJSON *message = message_new("test");
    json_put_int(message, "number", number);
    json_put_text(message, "text", text);
    free(text);
    return message;
}

TEST(more_than_the_socket_holds_arrives_whole_and_in_order)
{
    for (int encrypted = 0; encrypted <= 1; encrypted++) {
        struct ends ends;
        size_t bytes = 0;
        connect_ends(&ends, encrypted);
        /* They are queued before the handshake has begun. */
        for (int number = 0; number < 300; number++) {
            size_t size = number % 100 == 50 ? 1000000 : (size_t)number;
            channel_send(ends.channels[0], numbered(number, size));
            bytes += size;
        }
        while (ends.received < 300 && !ends.closed.cause)
            event_base_loop(ends.loop, EVLOOP_ONCE);
        assert_int_equal(ends.bytes, bytes);
        free_ends(&ends);
    }
}

TEST(a_held_message_leaves_with_the_next_urgent_one_or_after_its_delay)
{
    struct ends ends;
    connect_ends(&ends, false);
    channel_send_within(ends.channels[0], numbered(0, 0), HOUR);
    event_base_loop(ends.loop, EVLOOP_NONBLOCK);
    assert_int_equal(ends.received, 0);
    channel_send(ends.channels[0], numbered(1, 0));
    event_base_loop(ends.loop, EVLOOP_NONBLOCK);
    assert_int_equal(ends.received, 2);

    channel_send_within(ends.channels[0], numbered(2, 0), MILLISECOND);
    while (ends.received < 3)
        event_base_loop(ends.loop, EVLOOP_ONCE);
    free_ends(&ends);
}

TEST(the_last_message_of_a_closed_end_is_read_even_after_a_failed_write)
{
    static const struct channel_handler handler = {count_message, note_closed, .heartbeats = false};
    struct ends ends = {.loop = event_base_new()};
    int fds[2];
    assert_true(process_socket_pair(fds, &ends.closed));
    ends.channels[0] = channel_new(ends.loop, fds[0], NULL, &handler, &ends);
    assert_true(frame_send(fds[1], numbered(0, 0), &ends.closed));
    close(fds[1]);
    channel_send(ends.channels[0], message_new("stop"));
    while (!ends.closed.cause)
        event_base_loop(ends.loop, EVLOOP_ONCE);
    assert_int_equal(ends.received, 1);
    free_ends(&ends);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(frames_are_put_together_and_heartbeats_pass_unseen),
        cmocka_unit_test(a_frame_past_the_limit_is_refused_by_its_header_alone),
        cmocka_unit_test(anything_but_one_object_closes_the_channel),
        cmocka_unit_test(more_than_the_socket_holds_arrives_whole_and_in_order),
        cmocka_unit_test(a_held_message_leaves_with_the_next_urgent_one_or_after_its_delay),
        cmocka_unit_test(the_last_message_of_a_closed_end_is_read_even_after_a_failed_write),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
