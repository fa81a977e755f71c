/* A journal, and the reports that are made from it. */
#include <fcntl.h>
#include <unistd.h>

#include "base/file.h"
#include "fuzz.h"
#include "reporters/reports.h"
#include "reporters/terminal.h"

static char *report(const struct reporter *reporter, const struct run_summary *summary)
{
    char *text;
    size_t size;
    FILE *out = or_abort(open_memstream(&text, &size));
    REQUIRE(reporter->write(out, summary, &(struct error){0}));
    fclose(out);
    for (size_t i = 0; i < size; i++)
        REQUIRE((uint8_t)text[i] >= ' ' || strchr("\n\t", text[i] ? text[i] : '0'));
    return text;
}

static void show_result(const cJSON *result, void *terminal)
{
    terminal_result(terminal, result);
}

static void check_reports(const struct run_summary *summary)
{
    char *json = report(&json_reporter, summary), *junit = report(&junit_reporter, summary);
    bool green = !strstr(junit, "<failure") && !strstr(junit, "<error");
    REQUIRE(green == (run_summary_exit_status(summary) == EXIT_PASSED));
    cJSON *parsed = json_parse(json, strlen(json));
    REQUIRE(parsed && json_flag(parsed, "complete") == !run_summary_why_incomplete(summary));
    cJSON_Delete(parsed);
    char *html = report(&html_reporter, summary), *markdown = report(&markdown_reporter, summary);
    REQUIRE(green == (strstr(html, "<h1>Passed") != NULL));
    REQUIRE(green == (strstr(markdown, "**fabcheck: Passed") == markdown) &&
            strlen(markdown) <= 3000);
    const char *data = strchr(strstr(html, "<script"), '>') + 1;
    parsed = json_parse(data, strcspn(data, "<"));
    REQUIRE(parsed);
    cJSON_Delete(parsed);
    free(markdown);
    free(html);
    free(junit);
    free(json);

    struct terminal terminal = {.fd = open("/dev/null", O_WRONLY | O_CLOEXEC)};
    REQUIRE(run_summary_replay(summary, "result", show_result, &terminal, &(struct error){0}));
    terminal_summary(&terminal, summary);
    close(terminal.fd);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char folder[] = "/dev/shm/fabcheck-fuzz-XXXXXX";
    REQUIRE(mkdtemp(folder));
    char *path = xasprintf("%s/" JOURNAL_NAME, folder);
    int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    REQUIRE(file_write_all(fd, data, size) && close(fd) == 0);

    struct run_summary summary;
    if (run_summary_read(&summary, folder, &(struct error){0}))
        check_reports(&summary);
    run_summary_clear(&summary);
    unlink(path);
    rmdir(folder);
    free(path);
    return 0;
}
