/* A stock program's command line: as the text of a `command`, and as words after `--`. */
#include "plan/command_line.h"
#include "plan_check.h"

enum {
    MOST_WORDS = 64
};

static void read_as_text(const char *text)
{
    struct input_errors errors = {0};
    struct settings settings = {0};
    struct text_list notes = {0};
    command_line_read_text(&settings, text, (struct position){1, 1}, &notes, &errors);
    REQUIRE(settings.test || errors.count > 0);
    text_list_clear(&notes);
    settings_clear(&settings);
    input_errors_clear(&errors);
}

static void read_as_words(char *text)
{
    struct input_errors errors = {0};
    struct plan plan = {0};
    char *words[MOST_WORDS + 1] = {0};
    for (size_t count = 0; text && count < MOST_WORDS; count++)
        words[count] = strsep(&text, " ");
    scenario_read_command(&plan, words, &errors);
    plan_check(&plan, &errors);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = fuzz_text(data, size);
    read_as_text(text);
    read_as_words(text);
    free(text);
    return 0;
}
