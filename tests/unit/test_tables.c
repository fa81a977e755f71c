/* The tables of parameters, causes, tests and flags: no row is missing, none is cut by a buffer
 * that it passes through, and none of the tables has a limit on its rows. */
#include "unit.h"

#include "model/worker_job.h"
#include "plan/command_line.h"

TEST(every_parameter_has_a_row_that_its_name_finds)
{
    for (enum param_id id = 0, found; id < PARAMS; id++) {
        const struct param *row = param_row(id);
        assert_non_null(row->name);
        assert_non_null(row->help);
        assert_true(param_find(row->name, row->role == ROLE_EXPECT, &found));
        assert_int_equal(found, id);
        assert_int_equal(param_word(id, 0) != NULL, row->type == TYPE_CHOICE);
    }
}

TEST(every_word_of_a_choice_is_formatted_whole_and_listed)
{
    for (enum param_id id = 0; id < PARAMS; id++) {
        char *range = param_range(id, UINT64_MAX);
        for (int index = 0; param_word(id, index); index++) {
            int64_t value;
            assert_true(param_parse(id, UINT64_MAX, param_format(id, index).text, &value,
                                    &(struct error){0}));
            assert_int_equal(value, index);
            assert_contains(range, param_word(id, index));
        }
        free(range);
    }
}

TEST(the_last_bit_of_a_word_set_stands_for_all_later_words)
{
    assert_true(param_allows_word(PARAM_EXPECTED_CAUSE, 0, 64));
    assert_true(param_allows_word(PARAM_EXPECTED_CAUSE, ~BIT(0), 64));
    assert_false(param_allows_word(PARAM_EXPECTED_CAUSE, BIT(0), 64));
}

TEST(every_cause_has_a_row_whose_advice_fits_an_error)
{
    for (enum cause cause = CAUSE_NONE + 1; cause < CAUSES; cause++) {
        struct error error;
        assert_non_null(cause_name(cause));
        assert_int_equal(cause_parse(cause_name(cause)), cause);
        assert_int_not_equal(cause_status(cause), STATUS_PASS);
        error_advise(&error, "%s", cause_advice(cause));
        assert_string_equal(error.advice, cause_advice(cause));
    }
}

TEST(every_cause_that_can_be_expected_is_a_cause)
{
    const char *word;
    for (int index = 0; (word = param_word(PARAM_EXPECTED_CAUSE, index)); index++)
        assert_string_equal(cause_name(cause_parse(word)), word);
}

TEST(the_names_of_every_test_and_flag_fit_their_buffers)
{
    for (const struct test *const *test = suite; *test; test++) {
        assert_true(strlen((*test)->name) < sizeof((struct worker_job){0}.test));
        for (const struct test_flag *flag = (*test)->flags; !flag_is_end(flag); flag++)
            assert_true(!flag->name || strlen("--") + strlen(flag->name) < sizeof(struct quantity));
    }
}

TEST(a_test_may_have_hundreds_of_flags_with_long_names)
{
    enum {
        COUNT = 300
    };
    struct test_flag *flags = xcalloc(COUNT + 1, sizeof(*flags));
    struct text_list names = {0}, notes = {0};
    for (int i = 0; i < COUNT; i++) {
        text_list_add(&names, "a-name-that-is-a-good-deal-longer-than-most-%03d", i);
        flags[i] = (struct test_flag){.name = names.items[i],
                                      .effect = FLAG_SETS,
                                      .id = i == COUNT - 1 ? PARAM_SIZE : PARAM_COUNT};
    }
    struct test test = *suite_find("ucmatose");
    test.flags = flags;
    struct settings settings = {.test = &test};
    struct input_errors errors = {0};
    char *words[] = {(char[]){"ucmatose"},
                     (char[]){"--a_name_that_is_a_good_deal_longer_than_most_299=77"},
                     (char[]){"--a-name-that-is-a-good-deal-longer-than-most-000=5"}, NULL};

    command_line_read_for_test(&settings, words, (struct position){0}, &notes, &errors);
    assert_int_equal(errors.count, 0);
    assert_int_equal(settings.axes[PARAM_SIZE].values[0], 77);
    assert_int_equal(settings.axes[PARAM_COUNT].values[0], 5);
    settings_clear(&settings);
    text_list_clear(&names);
    free(flags);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_parameter_has_a_row_that_its_name_finds),
        cmocka_unit_test(every_word_of_a_choice_is_formatted_whole_and_listed),
        cmocka_unit_test(the_last_bit_of_a_word_set_stands_for_all_later_words),
        cmocka_unit_test(every_cause_has_a_row_whose_advice_fits_an_error),
        cmocka_unit_test(every_cause_that_can_be_expected_is_a_cause),
        cmocka_unit_test(the_names_of_every_test_and_flag_fit_their_buffers),
        cmocka_unit_test(a_test_may_have_hundreds_of_flags_with_long_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
