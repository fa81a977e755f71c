/* Reading a journal: the text that is passed on to the reports must be strict JSON in valid UTF-8,
 * whatever cJSON let through. */
#include <unistd.h>

#include "base/file.h"
#include "model/journal.h"
#include "model/journal_reader.h"
#include "unit.h"

static void put_record(const struct journal_record *record, void *out)
{
    if (record->damaged) {
        fputs("damaged;", out);
    } else if (record->text) {
        assert_int_equal(strlen(record->text), record->text_length);
        fprintf(out, "%s;", record->text);
    }
}

/* `lines` follow a header. `expected` has each record's text, or "damaged", and a ';'. */
static void assert_reads(const char *lines, const char *expected)
{
    char folder[] = "/tmp/fabcheck-journal-XXXXXX", *texts;
    assert_non_null(mkdtemp(folder));
    char *path = xasprintf("%s/" JOURNAL_NAME, folder);
    char *journal = xasprintf("{\"run\":{\"format\":1}}\n%s", lines);
    size_t size;
    FILE *out = or_abort(open_memstream(&texts, &size));
    bool read = file_create(path, 0600, journal, &(struct error){0}) &&
                journal_read(folder, put_record, out, &(struct error){0});
    fclose(out);
    unlink(path);
    rmdir(folder);
    assert_true(read);
    assert_string_equal(texts, expected);
    free(texts);
    free(journal);
    free(path);
}

/* A double cannot hold this number, so only a copy of the line keeps it. */
TEST(a_plain_record_is_passed_on_byte_for_byte)
{
    assert_reads("{\"host\":{\"new\":[9007199254740993,0,-100,null,\"a. \\\" 01\\\\\"]}}",
                 "{\"new\":[9007199254740993,0,-100,null,\"a. \\\" 01\\\\\"]};");
}

TEST(lax_json_is_passed_on_as_strict_json)
{
    static const char *const values[][2] = {{"01", "1"},
                                            {"-007", "-7"},
                                            {"1.", "1"},
                                            {"-.5", "-0.5"},
                                            {"1e999", "null"},
                                            {"\x01 1", "1"},
                                            {"\"\t\x1b\"", "\"\\t\\u001b\""},
                                            {"\"\xff\x7f\"", "\"??\""},
                                            {"\"\\ufffe\"", "\"???\""},
                                            {"\"\\\\\xc3\"", "\"\\\\?\""},
                                            {"\"\xc3\xa9\"", "\"\xc3\xa9\""},
                                            {"1,\"more\":2", "1"}};
    for (size_t i = 0; i < LENGTH(values); i++) {
        char *line = xasprintf("{\"host\":%s}\n", values[i][0]);
        char *expected = xasprintf("%s;", values[i][1]);
        assert_reads(line, expected);
        free(expected);
        free(line);
    }
    assert_reads("\xef\xbb\xbf{\"host\":1}\n { \"host\" : 2 }\r\n\r\n", "1;2;");
}

TEST(damage_is_found_and_reading_goes_on)
{
    assert_reads("{\"host\":{\"a\":[1,}}\n{\"host\":1}{\"host\":2}\n{\"host\":3}\n",
                 "damaged;damaged;3;");
    assert_reads("{\"result\":{\"id\":\"a\",\"status\":\"fine\"}}\n{\"run\":{}}\n{\"later\":1}\n",
                 "damaged;damaged;");
    assert_reads("{\"end\":{}}\n{\"host\":1}\n", "damaged;");
}

TEST(lines_larger_than_any_buffer_are_read_between_small_ones)
{
    char *large;
    size_t size;
    FILE *out = or_abort(open_memstream(&large, &size));
    fprintf(out, "[\"%100000s\"", "");
    for (int i = 0; i < 5000; i++)
        fprintf(out, ",%d", i);
    fputs(",0.5]", out); /* the fraction has the line printed from its tree */
    fclose(out);
    char *lines = xasprintf("{\"host\":%s}\n{\"host\":1}\n{\"host\":%s}\n", large, large);
    char *expected = xasprintf("%s;1;%s;", large, large);
    assert_reads(lines, expected);
    free(expected);
    free(lines);
    free(large);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_plain_record_is_passed_on_byte_for_byte),
        cmocka_unit_test(lax_json_is_passed_on_as_strict_json),
        cmocka_unit_test(damage_is_found_and_reading_goes_on),
        cmocka_unit_test(lines_larger_than_any_buffer_are_read_between_small_ones),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
