#include "unit.h"

#include <unistd.h>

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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(frames_are_put_together_and_heartbeats_pass_unseen),
        cmocka_unit_test(a_frame_past_the_limit_is_refused_by_its_header_alone),
        cmocka_unit_test(anything_but_one_object_closes_the_channel),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
