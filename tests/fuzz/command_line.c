/* A stock program's command line: as the text of a `command`, and as words after `--`. */
#include "plan/command_line.h"
#include "plan_check.h"

enum {
    MOST_WORDS = 64
};

static void read_as_text(const char *text)
{
    struct problems problems = {0};
    struct settings settings = {0};
    cJSON *notes = cJSON_CreateArray();
    command_line_read_text(&settings, text, (struct place){1, 1}, notes, &problems);
    REQUIRE(settings.test || problems.count > 0);
    cJSON_Delete(notes);
    settings_clear(&settings);
    problems_clear(&problems);
}

static void read_as_words(char *text)
{
    struct problems problems = {0};
    struct plan plan;
    char *words[MOST_WORDS + 1] = {0};
    for (size_t count = 0; text && count < MOST_WORDS; count++)
        words[count] = strsep(&text, " ");
    plan_init(&plan);
    scenario_read_command(&plan, words, &problems);
    plan_check(&plan, &problems);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = fuzz_text(data, size);
    read_as_text(text);
    read_as_words(text);
    free(text);
    return 0;
}
