/* A journal, and the reports that are made from it. */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "fuzz.h"
#include "model/journal.h"
#include "reporters/reports.h"
#include "reporters/terminal.h"

/* Reads a report, which must hold no control character, and removes its file. */
static char *take_report(const char *folder, const char *name)
{
    char *path = xasprintf("%s/%s", folder, name);
    struct stat status;
    size_t size;
    REQUIRE(stat(path, &status) == 0);
    char *text = file_read(path, (size_t)status.st_size, &size, &(struct error){0});
    REQUIRE(text && unlink(path) == 0);
    for (size_t i = 0; i < size; i++)
        REQUIRE((uint8_t)text[i] >= ' ' || text[i] == '\n' || text[i] == '\t');
    free(path);
    return text;
}

static void check_reports(const char *folder, const struct run_summary *summary)
{
    char *json = take_report(folder, "results.json"), *junit = take_report(folder, "junit.xml");
    bool green = !strstr(junit, "<failure") && !strstr(junit, "<error");
    REQUIRE(green == (run_summary_exit_status(summary) == EXIT_PASSED));
    cJSON *parsed = json_parse(json, strlen(json));
    REQUIRE(parsed && json_flag(parsed, "complete") == !run_summary_why_incomplete(summary));
    /* The last member is the results; a header may have a member of that name too. */
    REQUIRE(cJSON_GetArraySize(parsed->child->prev) == summary->results);
    cJSON_Delete(parsed);
    char *html = take_report(folder, "report.html"), *markdown = take_report(folder, "summary.md");
    REQUIRE(green == (strstr(html, "<h1>Passed") != NULL));
    REQUIRE(green == (strstr(markdown, "**fabcheck: Passed") == markdown));
    REQUIRE(strlen(markdown) <= 3000);
    const char *data = strchr(strstr(html, "<script"), '>') + 1;
    parsed = json_parse(data, strcspn(data, "<"));
    REQUIRE(parsed);
    cJSON_Delete(parsed);
    free(take_report(folder, "results.csv"));
    free(take_report(folder, "ports.csv"));
    free(take_report(folder, "metrics.prom"));
    free(markdown);
    free(html);
    free(junit);
    free(json);

    struct terminal terminal = {.fd = open("/dev/null", O_WRONLY | O_CLOEXEC)};
    terminal_show_summary(&terminal, summary);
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
    struct reports *reports = reports_create(folder);
    if (run_summary_read(&summary, folder, reports_add_record, reports, &(struct error){0})) {
        REQUIRE(reports_finish(reports, &summary, &(struct error){0}));
        check_reports(folder, &summary);
    }
    reports_destroy(reports);
    run_summary_clear(&summary);
    /* The folder is empty only if no temporary file was left. */
    REQUIRE(unlink(path) == 0 && rmdir(folder) == 0);
    free(path);
    return 0;
}
