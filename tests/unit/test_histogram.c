#include "unit.h"

#include "base/alloc.h"
#include "base/histogram.h"

TEST(percentiles_are_within_the_stated_error_at_every_scale)
{
    for (int64_t step = 1; step < INT64_C(1000000000000); step *= 7) {
        struct histogram *histogram = xcalloc(1, sizeof(*histogram));
        for (int64_t i = 1000; i >= 1; i--)
            histogram_add(histogram, i * step);
        for (int per_mille = 1; per_mille <= 1000; per_mille++) {
            int64_t exact = per_mille * step;
            assert_in_range(histogram_percentile(histogram, per_mille), exact - exact / 256,
                            exact + exact / 256);
        }
        assert_int_equal(histogram->min, step);
        assert_int_equal(histogram->max, 1000 * step);
        free(histogram);
    }
}

TEST(one_outlier_in_a_hundred_is_above_the_99th_percentile)
{
    struct histogram *histogram = xcalloc(1, sizeof(*histogram));
    for (int i = 0; i < 99; i++)
        histogram_add(histogram, 200);
    histogram_add(histogram, 123456789);
    assert_int_equal(histogram_percentile(histogram, 990), 200);
    assert_int_equal(histogram_percentile(histogram, 999), 123456789);
    free(histogram);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(percentiles_are_within_the_stated_error_at_every_scale),
        cmocka_unit_test(one_outlier_in_a_hundred_is_above_the_99th_percentile),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
