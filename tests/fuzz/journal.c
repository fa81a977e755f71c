/* A journal, and the reports that are made from it. */
#include <fcntl.h>
#include <unistd.h>

#include "base/file.h"
#include "fuzz.h"
#include "reporters/reports.h"
#include "reporters/terminal.h"

static char *report(const struct reporter *reporter, const struct digest *digest)
{
    char *text;
    size_t size;
    FILE *out = must(open_memstream(&text, &size));
    REQUIRE(reporter->write(out, digest, &(struct error){0}));
    fclose(out);
    for (size_t i = 0; i < size; i++)
        REQUIRE((uint8_t)text[i] >= ' ' || strchr("\n\t", text[i] ? text[i] : '0'));
    return text;
}

static void show_result(const cJSON *result, void *terminal)
{
    terminal_result(terminal, result);
}

static void check_reports(const struct digest *digest)
{
    char *json = report(&json_reporter, digest), *junit = report(&junit_reporter, digest);
    bool green = !strstr(junit, "<failure") && !strstr(junit, "<error");
    REQUIRE(green == (digest_exit_status(digest) == EXIT_PASSED));
    cJSON *parsed = json_parse(json, strlen(json));
    REQUIRE(parsed && json_flag(parsed, "complete") == !digest_why_incomplete(digest));
    cJSON_Delete(parsed);
    char *html = report(&html_reporter, digest), *summary = report(&markdown_reporter, digest);
    REQUIRE(green == (strstr(html, "<h1>Passed") != NULL));
    REQUIRE(green == (strstr(summary, "**fabcheck: Passed") == summary) && strlen(summary) <= 3000);
    const char *data = strchr(strstr(html, "<script"), '>') + 1;
    parsed = json_parse(data, strcspn(data, "<"));
    REQUIRE(parsed);
    cJSON_Delete(parsed);
    free(summary);
    free(html);
    free(junit);
    free(json);

    struct terminal terminal = {.fd = open("/dev/null", O_WRONLY | O_CLOEXEC)};
    REQUIRE(digest_replay(digest, "result", show_result, &terminal, &(struct error){0}));
    terminal_summary(&terminal, digest);
    close(terminal.fd);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char folder[] = "/dev/shm/fabcheck-fuzz-XXXXXX";
    REQUIRE(mkdtemp(folder));
    char *path = xasprintf("%s/" JOURNAL_NAME, folder);
    int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    REQUIRE(file_write_all(fd, data, size) && close(fd) == 0);

    struct digest digest;
    if (digest_read(&digest, folder, &(struct error){0}))
        check_reports(&digest);
    digest_clear(&digest);
    unlink(path);
    rmdir(folder);
    free(path);
    return 0;
}
