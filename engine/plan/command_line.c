#include "plan/command_line.h"

#include <getopt.h>
#include <string.h>

enum {
    MOST_FLAGS = 32,
    MOST_WORDS = 128
};

/* A test's flags as getopt_long() wants them. Long names go with '-' and with '_'. */
struct syntax {
    char letters[2 * MOST_FLAGS + 3];
    struct option options[2 * MOST_FLAGS + 1];
    char respelled[MOST_FLAGS][32];
};

static void describe(const struct test *test, struct syntax *syntax)
{
    /* '-' keeps the words in their order; ':' tells a missing argument from an unknown flag. */
    char *letter = stpcpy(syntax->letters, "-:");
    struct option *option = syntax->options;
    for (const struct test_flag *flag = test->flags; flag->letter; flag++) {
        bool takes_argument = flag->effect == FLAG_SETS || flag->effect == FLAG_PLACES;
        *letter++ = flag->letter;
        if (takes_argument)
            *letter++ = ':';
        if (!flag->name)
            continue;
        char *other = syntax->respelled[flag - test->flags];
        for (size_t i = 0; flag->name[i]; i++)
            other[i] = (char)(flag->name[i] == '-'   ? '_'
                              : flag->name[i] == '_' ? '-'
                                                     : flag->name[i]);
        *option++ = (struct option){flag->name, takes_argument, NULL, flag->letter};
        *option++ = (struct option){other, takes_argument, NULL, flag->letter};
    }
}

static void apply(struct settings *settings, const struct test_flag *flag, const char *argument,
                  struct place place, cJSON *notes, struct problems *problems)
{
    const char *tool = settings->test->name;
    if (flag->effect == FLAG_PLACES) {
        json_push_text(notes, "%s -%c %.80s has no effect: WHERE decides %s", tool, flag->letter,
                       argument, flag->value);
        return;
    }
    if (flag->effect == FLAG_IS_ABSENT) {
        problems_add(problems, place, "%s -%c (--%s) asks for %s, which fabcheck lacks", tool,
                     flag->letter, flag->name, flag->value);
        return;
    }
    struct axis *axis = &settings->axes[flag->id];
    char *label = xasprintf("-%c (%s)", flag->letter, param_row(flag->id)->name);
    if (axis->set)
        problems_add(problems, place, "%s is given twice", label);
    else
        settings_add(settings, flag->id, label, flag->effect == FLAG_SETS ? argument : flag->value,
                     place, problems);
    axis->set = true;
    axis->place = place;
    free(label);
}

static void take_server_name(const struct test *test, const char *word, int earlier,
                             struct place place, cJSON *notes, struct problems *problems)
{
    if (test->takes_server_name && !earlier)
        json_push_text(notes, "%s %.80s has no effect: WHERE decides the server", test->name, word);
    else
        problems_add(problems, place, "%s does not take the word '%.80s'", test->name, word);
}

void command_line_read(struct settings *settings, char *const *words, struct place place,
                       cJSON *notes, struct problems *problems)
{
    struct error error;
    const char *slash = words[0] ? strrchr(words[0], '/') : NULL;
    const struct test *test = suite_require(slash ? slash + 1 : words[0] ? words[0] : "", &error);
    if (!test) {
        problems_add(problems, place, "%s", error.message);
        return;
    }
    settings->test = test;
    struct syntax syntax = {0};
    describe(test, &syntax);

    int count = 0, names = 0;
    while (words[count])
        count++;
    optind = 0;
    for (int letter;
         (letter = getopt_long(count, words, syntax.letters, syntax.options, NULL)) != -1;) {
        const struct test_flag *flag = test->flags;
        while (flag->letter && flag->letter != letter)
            flag++;
        if (flag->letter)
            apply(settings, flag, optarg, place, notes, problems);
        else if (letter == 1)
            take_server_name(test, optarg, names++, place, notes, problems);
        else if (letter == ':')
            problems_add(problems, place, "%s %.80s needs a value", test->name, words[optind - 1]);
        else if (optopt && strncmp(words[optind - 1], "--", 2) != 0)
            problems_add(problems, place, "%s has no flag -%c", test->name, optopt);
        else
            problems_add(problems, place, "%s has no flag %.80s", test->name, words[optind - 1]);
    }
    for (; optind < count; optind++)
        take_server_name(test, words[optind], names++, place, notes, problems);
}

void command_line_read_text(struct settings *settings, const char *line, struct place place,
                            cJSON *notes, struct problems *problems)
{
    const char *shell = strpbrk(line, "|&;<>$`");
    if (shell) {
        problems_add(problems, place,
                     "a command is read, never run by a shell, so '%c' cannot be used", *shell);
        return;
    }
    /* No flag's value holds a space, so quotes and continued lines only part words. */
    static const char separators[] = " \t\r\n\\'\"";
    char *copy = xstrdup(line), *words[MOST_WORDS + 1] = {0}, *rest;
    size_t count = 0;
    char *word = strtok_r(copy, separators, &rest);
    for (; word && count < MOST_WORDS; word = strtok_r(NULL, separators, &rest))
        words[count++] = word;
    if (word)
        problems_add(problems, place, "a command has %d words at most", MOST_WORDS);
    else
        command_line_read(settings, words, place, notes, problems);
    free(copy);
}
