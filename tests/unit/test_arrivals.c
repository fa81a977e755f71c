#include "unit.h"

#include "traffic/arrivals.h"

static bool takes(struct arrivals *arrivals, int64_t sequence)
{
    return arrivals_note(arrivals, sequence, &(struct error){0});
}

TEST(a_late_message_counts_once)
{
    struct arrivals arrivals = {0};
    assert_true(takes(&arrivals, 2));
    assert_true(takes(&arrivals, 0));
    assert_false(takes(&arrivals, 0));
    assert_false(takes(&arrivals, 2));
    assert_true(takes(&arrivals, 1));
}

TEST(a_gap_forgets_what_had_its_places_before)
{
    struct arrivals arrivals = {0};
    for (int64_t sequence = 0; sequence < ARRIVALS_REMEMBERED; sequence++)
        assert_true(takes(&arrivals, sequence));
    assert_true(takes(&arrivals, ARRIVALS_REMEMBERED + 100));
    assert_true(takes(&arrivals, ARRIVALS_REMEMBERED + 5));
    assert_false(takes(&arrivals, 101));
}

TEST(a_message_from_before_all_that_is_remembered_is_stale)
{
    struct arrivals arrivals = {0};
    assert_true(takes(&arrivals, 1000000));
    assert_false(takes(&arrivals, 1000000 - ARRIVALS_REMEMBERED));
    assert_true(takes(&arrivals, 1000001 - ARRIVALS_REMEMBERED));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_late_message_counts_once),
        cmocka_unit_test(a_gap_forgets_what_had_its_places_before),
        cmocka_unit_test(a_message_from_before_all_that_is_remembered_is_stale),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
