/* The rules for lost messages, which all traffic loops share. */
#include "unit.h"

#include "base/clock.h"
#include "traffic/loss.h"

TEST(a_wait_grows_with_the_message_and_stops_at_the_longest)
{
    assert_int_equal(loss_wait(LOSS_STALL, 0, 10 * SECOND), 100 * MILLISECOND);
    assert_int_equal(loss_wait(LOSS_RECHECK, 0, 10 * SECOND), 25 * MILLISECOND);
    assert_int_equal(loss_wait(LOSS_FINAL, 0, 10 * SECOND), SECOND);
    assert_int_equal(loss_wait(LOSS_STALL, 1000000, 10 * SECOND), 300 * MILLISECOND);
    assert_int_equal(loss_wait(LOSS_FINAL, 1000000, SECOND / 2), SECOND / 2);
}

TEST(only_a_growing_count_is_progress)
{
    struct loss_progress progress = {0, 100};
    assert_false(loss_has_stalled(&progress, 0, 109, 10));
    assert_true(loss_has_stalled(&progress, 0, 110, 10));
    assert_false(loss_has_stalled(&progress, 5, 200, 10));
    assert_false(loss_has_stalled(&progress, 5, 209, 10));
    assert_true(loss_has_stalled(&progress, 4, 210, 10));
}

static bool is_over(int64_t due, int64_t received, bool all_sent, int64_t allowed)
{
    return loss_is_over_limit(&(struct loss_counts){due, received, all_sent}, allowed);
}

TEST(one_more_than_allowed_is_over_the_limit)
{
    assert_false(is_over(100, 100, true, 0));
    assert_true(is_over(100, 99, false, 0));
    assert_false(is_over(100, 90, true, 10));
    assert_true(is_over(100, 89, false, 10));
}

TEST(a_silent_path_gets_eight_tries_unless_all_is_sent)
{
    assert_false(is_over(7, 0, false, 0));
    assert_true(is_over(8, 0, false, 0));
    assert_true(is_over(1, 0, true, 0));
}

TEST(a_connection_has_died_once_it_misses_more_than_its_depth_and_than_chance)
{
    assert_false(loss_connection_has_died(10, 10 + 64, 64));
    assert_true(loss_connection_has_died(10, 10 + 65, 64));
    assert_false(loss_connection_has_died(10, 10 + 15, 2));
    assert_true(loss_connection_has_died(10, 10 + 16, 2));
    assert_false(loss_connection_has_died(0, 1000, 2));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_wait_grows_with_the_message_and_stops_at_the_longest),
        cmocka_unit_test(only_a_growing_count_is_progress),
        cmocka_unit_test(one_more_than_allowed_is_over_the_limit),
        cmocka_unit_test(a_silent_path_gets_eight_tries_unless_all_is_sent),
        cmocka_unit_test(a_connection_has_died_once_it_misses_more_than_its_depth_and_than_chance),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
