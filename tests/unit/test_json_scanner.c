/* The fast path for JSON lines: it must read what json_print() writes, and nothing else. */
#include "base/json_scanner.h"
#include "unit.h"

static bool accepts(const char *text, size_t size)
{
    struct json_scanner *scanner = json_scanner_create();
    const cJSON *scanned = json_scan(scanner, text, size);
    if (scanned) {
        cJSON *parsed = json_parse(text, size);
        char *printed = json_print(scanned);
        assert_non_null(parsed);
        assert_int_equal(strlen(printed), size);
        assert_memory_equal(printed, text, size);
        free(printed);
        cJSON_Delete(parsed);
    }
    json_scanner_destroy(scanner);
    return scanned != NULL;
}

static const char every_kind[] =
    "{\"a\":[0,-7,999999999999999,true,false,null,[],{},[{\"\":\"\"}]],"
    "\"b\\\"\":\"x\\\\ \\b\\f\\n\\r\\t/ \xc3\xa9\xe2\x82\xac\"}";

TEST(it_builds_the_tree_that_cjson_builds)
{
    struct json_scanner *scanner = json_scanner_create();
    cJSON *parsed = json_parse(every_kind, strlen(every_kind));
    assert_true(cJSON_Compare(json_scan(scanner, every_kind, strlen(every_kind)), parsed, true));
    assert_int_equal(json_int(json_scan(scanner, "{\"n\":5}trailing", 7), "n", 0), 5);
    cJSON_Delete(parsed);
    json_scanner_destroy(scanner);
}

TEST(it_declines_what_json_print_would_write_otherwise)
{
    static const char *const values[] = {
        " 1",     "01",       "-0",       "-",        "1.",
        "1.5",    "1e3",      "+1",       "nul",      "1000000000000000",
        "[1,]",   "[,1]",     "[1}",      "{\"a\"}",  "{\"a\":1,}",
        "\"\t\"", "\"\x7f\"", "\"\xff\"", "\"\\/\"",  "\"\\u0041\"",
        "\"\\",   "",         "1}",       "\"\xc3\"", "\"\xef\xbf\xbe\""};
    for (size_t i = 0; i < LENGTH(values); i++) {
        char *text = xasprintf("{\"a\":%s}", values[i]);
        if (accepts(text, strlen(text)))
            fail_msg("it accepted %s", text);
        free(text);
    }
    assert_false(accepts("[]", 2));
    assert_false(accepts("{}\0", 3));
}

TEST(no_torn_line_is_accepted_and_no_changed_byte_is_misread)
{
    char text[sizeof(every_kind)];
    size_t size = strlen(every_kind);
    for (size_t at = 0; at < size; at++) {
        assert_false(accepts(every_kind, at));
        memcpy(text, every_kind, sizeof(text));
        for (int byte = 0; byte < 256; byte++) {
            text[at] = (char)byte;
            bool accepted = accepts(text, size);
            assert_true(accepted || text[at] != every_kind[at]);
        }
    }
}

static bool accepts_repeated(const char *open, const char *close, int times)
{
    char *text;
    size_t size;
    FILE *out = or_abort(open_memstream(&text, &size));
    fputs("{\"a\":[", out);
    for (int i = 0; i < 2 * times; i++)
        fputs(i < times ? open : i == times ? "0" : close, out);
    fprintf(out, "%s]}", close);
    fclose(out);
    bool accepted = accepts(text, size);
    free(text);
    return accepted;
}

TEST(it_declines_what_is_too_deep_too_many_or_too_long)
{
    assert_true(accepts_repeated("[", "]", 10));
    assert_false(accepts_repeated("[", "]", 100));
    assert_true(accepts_repeated("1,", "", 5000));
    assert_false(accepts_repeated("1,", "", 10000));
    assert_false(accepts_repeated("\"a text that is forty bytes long, or so\",", "", 5000));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_builds_the_tree_that_cjson_builds),
        cmocka_unit_test(it_declines_what_json_print_would_write_otherwise),
        cmocka_unit_test(no_torn_line_is_accepted_and_no_changed_byte_is_misread),
        cmocka_unit_test(it_declines_what_is_too_deep_too_many_or_too_long),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
