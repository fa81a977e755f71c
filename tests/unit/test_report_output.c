/* A report's file and its spools: the parts come out in order, and the file whole or not at all. */
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/file.h"
#include "reporters/output.h"
#include "unit.h"

enum {
    LINES = 30000 /* several times every buffer */
};

struct place {
    char folder[32];
    char *path;
    struct output *report, *spool;
};

static struct place open_place(void)
{
    struct place place = {.folder = "/tmp/fabcheck-output-XXXXXX"};
    assert_non_null(mkdtemp(place.folder));
    place.path = xasprintf("%s/report", place.folder);
    place.report = output_open_report(place.path);
    place.spool = output_open_spool(place.report);
    return place;
}

/* Returns the report's text, and checks that the folder holds no other file. */
static char *close_place(struct place *place)
{
    output_close(place->spool);
    output_close(place->report);
    size_t size;
    char *text = file_read(place->path, 1 << 20, &size, &(struct error){0});
    unlink(place->path);
    assert_int_equal(rmdir(place->folder), 0);
    free(place->path);
    return text;
}

static void put_lines(struct output *output, int first, int end)
{
    for (int line = first; line < end; line++)
        fprintf(output_stream(output), "%d\n", line);
}

static void assert_lines(char *text, int count)
{
    char *at = text;
    for (int line = 0; line < count; line++) {
        assert_int_equal(strtol(at, &at, 10), line);
        assert_int_equal(*at++, '\n');
    }
    assert_string_equal(at, "");
    free(text);
}

TEST(a_head_of_any_size_comes_before_what_was_written_first)
{
    static const int heads[] = {0, 1, LINES / 2, LINES - 1, LINES};
    for (size_t i = 0; i < LENGTH(heads); i++) {
        struct place place = open_place();
        put_lines(place.report, heads[i], LINES);
        put_lines(place.spool, 0, heads[i]);
        output_prepend(place.report, place.spool);
        put_lines(place.report, LINES, LINES + 1);
        assert_true(output_commit(place.report, &(struct error){0}));
        assert_lines(close_place(&place), LINES + 1);
    }
}

TEST(ranges_of_a_spool_are_appended_between_other_text)
{
    struct place place = open_place();
    put_lines(place.spool, 1, LINES / 2);
    off_t middle = output_size(place.spool);
    put_lines(place.spool, LINES / 2 + 1, LINES);
    put_lines(place.report, 0, 1);
    output_append_range(place.report, place.spool, 0, middle);
    put_lines(place.report, LINES / 2, LINES / 2 + 1);
    output_append_range(place.report, place.spool, middle, output_size(place.spool));
    assert_true(output_commit(place.report, &(struct error){0}));
    assert_lines(close_place(&place), LINES);
}

/* The limit is lifted before the copy, as when another program frees space on a full disk. */
TEST(a_spool_that_lost_bytes_fails_its_report_and_the_earlier_report_stays)
{
    struct place place = open_place();
    struct error error = {0};
    assert_true(file_create(place.path, 0600, "0\n", &error));
    struct rlimit before;
    getrlimit(RLIMIT_FSIZE, &before);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){1000, before.rlim_max});
    put_lines(place.spool, 0, LINES);
    setrlimit(RLIMIT_FSIZE, &before);
    put_lines(place.spool, 0, LINES);
    put_lines(place.report, 0, LINES);
    output_append(place.report, place.spool);
    assert_false(output_commit(place.report, &error));
    assert_contains(error.message, "report: File too large");
    assert_lines(close_place(&place), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_head_of_any_size_comes_before_what_was_written_first),
        cmocka_unit_test(ranges_of_a_spool_are_appended_between_other_text),
        cmocka_unit_test(a_spool_that_lost_bytes_fails_its_report_and_the_earlier_report_stays),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
