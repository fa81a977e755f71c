#include "unit.h"

#include "base/alloc.h"
#include "base/text.h"

TEST(scrubbing_keeps_text_and_replaces_what_is_not)
{
    char good[] = "caf\xc3\xa9 \xe2\x82\xac \xf0\x9f\x98\x80\n\t<&>";
    assert_string_equal(text_scrub(good), "caf\xc3\xa9 \xe2\x82\xac \xf0\x9f\x98\x80\n\t<&>");
    char bad[] = "\x1b[2J \xe9 \xc0\xaf \xed\xa0\x80 \xef\xbf\xbf \xc2\x9b \xe2\x82";
    assert_string_equal(text_scrub(bad), "?[2J ? ?? ??? ??? ?? ??");
}

TEST(brackets_in_a_glob_are_literal)
{
    assert_true(text_matches("*/ucmatose[size=1??]/*", "a/ucmatose[size=100]/x+y"));
    assert_false(text_matches("ucmatose[size=1]", "ucmatoses"));
}

TEST(a_guess_is_the_nearest_word_and_only_if_it_is_near)
{
    const char *const typed[] = {"conections", "szie", "banana"};
    const char *const meant[] = {"connections", "size", "nothing"};
    for (size_t i = 0; i < LENGTH(typed); i++) {
        struct suggestion suggestion = {.typed = typed[i]};
        suggestion_offer(&suggestion, "count");
        suggestion_offer(&suggestion, "connections");
        suggestion_offer(&suggestion, "size");
        assert_string_equal(suggestion.best ? suggestion.best : "nothing", meant[i]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scrubbing_keeps_text_and_replaces_what_is_not),
        cmocka_unit_test(brackets_in_a_glob_are_literal),
        cmocka_unit_test(a_guess_is_the_nearest_word_and_only_if_it_is_near),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
