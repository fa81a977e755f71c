#include "plan/command_line.h"

#include <getopt.h>
#include <inttypes.h>
#include <string.h>
#include <strings.h>
#include <sys/param.h>

#define HOW_TO_CHOOSE "say where to run with options such as --hosts and --device"

enum {
    /* What getopt_long() returns for the first flag's long form. */
    FIRST_LONG = 256,
    MOST_WORDS = 128
};

/* A test's flags in the form that getopt_long() takes. A long name may have '-' or '_'. */
struct syntax {
    char *letters;
    struct option *options;
    struct text_list alternate_names; /* `options` points to them */
};

static const char *add_alternate_name(struct syntax *syntax, const char *name)
{
    text_list_add(&syntax->alternate_names, "%s", name);
    char *alternate = syntax->alternate_names.items[syntax->alternate_names.count - 1];
    for (char *at = alternate; (at = strpbrk(at, "-_")); at++)
        *at = *at == '-' ? '_' : '-';
    return alternate;
}

static void syntax_init(struct syntax *syntax, const struct test_flag *flags)
{
    /* '-' keeps the words in their order; ':' tells a missing argument from an unknown flag. */
    static const char prefix[] = "-:";
    size_t count = 0;
    while (!flag_is_end(&flags[count]))
        count++;
    *syntax = (struct syntax){.letters = xcalloc(sizeof(prefix) + 2 * count, 1),
                              .options = xcalloc(2 * count + 1, sizeof(struct option))};
    char *letter = stpcpy(syntax->letters, prefix);
    struct option *option = syntax->options;
    for (const struct test_flag *flag = flags; flag < flags + count; flag++) {
        bool takes_argument = flag_takes_argument(flag);
        int code = FIRST_LONG + (int)(flag - flags);
        if (flag->letter)
            *letter++ = flag->letter;
        if (flag->letter && takes_argument)
            *letter++ = ':';
        if (!flag->name)
            continue;
        *option++ = (struct option){flag->name, takes_argument, NULL, code};
        *option++ =
            (struct option){add_alternate_name(syntax, flag->name), takes_argument, NULL, code};
    }
}

static void syntax_clear(struct syntax *syntax)
{
    free(syntax->letters);
    free(syntax->options);
    text_list_clear(&syntax->alternate_names);
}

struct command_line {
    struct settings *settings;
    struct position position;
    struct text_list *notes;
    struct input_errors *errors;
    bool locked[PARAMS]; /* set by a sticky option, which a later option does not replace */
    int server_names;    /* positional arguments so far */
};

/* The stock programs compare only the start of an option, so "block" and "asynchronous" are both
 * accepted. */
static bool is_option(const struct test_flag *option, const char *word)
{
    int64_t typed, meant;
    if (units_parse_integer(option->name, &meant)) {
        char *end;
        typed = strtoll(word, &end, 0);
        return end != word && !*end && typed == meant;
    }
    size_t length = strlen(word), common = MIN(length, strlen(option->name));
    if (length == 1)
        return (word[0] | ' ') == option->letter;
    return common >= MIN(strlen(option->name), 4) && strncasecmp(word, option->name, common) == 0;
}

static const struct test_flag *find_option(const struct test_flag *flag, const char *word)
{
    for (const struct test_flag *option = flag->options; option && !flag_is_end(option); option++)
        if (is_option(option, word))
            return option;
    return NULL;
}

static void report_unknown_option(struct command_line *line, const struct test_flag *flag,
                                  const char *word)
{
    struct error known = {0};
    for (const struct test_flag *option = flag->options; !flag_is_end(option); option++) {
        error_append(&known, option == flag->options ? "%s" : ", %s", option->name);
        if (option->letter)
            error_append(&known, " (%c)", option->letter);
    }
    input_errors_add(line->errors, line->position, "%s %s has no option '%.80s'; it has %s",
                     line->settings->test->name, flag_spell(flag).text, word, known.message);
}

/* If two options set one parameter, the later one wins, as in the stock programs. */
static void set_param(struct command_line *line, const struct test_flag *flag,
                      const struct test_flag *chosen, const char *argument)
{
    struct axis *axis = &line->settings->axes[chosen->id];
    if (chosen != flag && line->locked[chosen->id])
        return;
    line->locked[chosen->id] |= chosen->sticky;
    if (chosen != flag)
        axis->count = 0;

    char *label = xasprintf("%s (%s)", flag_spell(flag).text, param_row(chosen->id)->name);
    bool bare = chosen->unit && !argument[strspn(argument, "0123456789")];
    char *text = xasprintf("%s%s", chosen->effect == FLAG_SETS ? argument : chosen->value,
                           bare ? chosen->unit : "");
    if (axis->set && chosen == flag)
        input_errors_add(line->errors, line->position, "%s is given twice", label);
    else
        settings_add(line->settings, chosen->id, label, text, line->position, line->errors);
    axis->set = true;
    axis->position = line->position;
    free(text);
    free(label);
}

static void apply(struct command_line *line, const struct test_flag *flag, const char *argument)
{
    const struct test_flag *option = find_option(flag, argument), *chosen = option ? option : flag;
    char *typed = xasprintf("%s %s%s%.80s", line->settings->test->name, flag_spell(flag).text,
                            *argument ? " " : "", argument);
    if (flag_sets_param(chosen))
        set_param(line, flag, chosen, argument);
    else if (chosen->effect == FLAG_CHOOSES)
        report_unknown_option(line, flag, argument);
    else if (chosen->effect == FLAG_ALL_SIZES)
        line->settings->every_size = true;
    else if (chosen->as_flag && line->settings->as_flags)
        line->settings->as_flags[chosen->as_flag] = argument;
    else if (chosen->effect == FLAG_SETS_LOCATION || chosen->effect == FLAG_PICKS_SIDE)
        text_list_add(line->notes, "%s has no effect: fabcheck chooses %s; " HOW_TO_CHOOSE, typed,
                      chosen->value);
    else if (chosen->effect == FLAG_IS_IGNORED || chosen->effect == FLAG_SETS_IGNORED)
        text_list_add(line->notes, "%s has no effect: it changes only the stock program's %s",
                      typed, chosen->value);
    else if (flag->letter && flag->name)
        input_errors_add(line->errors, line->position,
                         "%s (--%s) asks for %s, which fabcheck lacks", typed, flag->name,
                         chosen->value);
    else
        input_errors_add(line->errors, line->position, "%s asks for %s, which fabcheck lacks",
                         typed, chosen->value);
    if (flag->implies)
        set_param(line, flag, flag->implies, "");
    free(typed);
}

static void take_server_name(struct command_line *line, const char *word)
{
    const struct test *test = line->settings->test;
    bool taken = test->takes_server_name && line->server_names++ == 0;
    if (taken && line->settings->as_flags)
        line->settings->as_flags[AS_FLAG_SERVER] = word;
    else if (taken)
        text_list_add(line->notes,
                      "%s %.80s has no effect: fabcheck chooses the server; " HOW_TO_CHOOSE,
                      test->name, word);
    else
        input_errors_add(line->errors, line->position, "%s does not take the word '%.80s'",
                         test->name, word);
}

/* Some stock programs count the messages of all connections together, while `count` is for each
 * connection. This divides the total among them. */
static void divide_total(struct command_line *line, const struct test_flag *flag)
{
    struct settings *settings = line->settings;
    struct axis *axis = &settings->axes[flag->id], *among = &settings->axes[PARAM_CONNECTIONS];
    int64_t connections = among->count
                              ? among->values[0]
                              : test_param(settings->test, PARAM_CONNECTIONS)->default_value;
    settings->total = axis->count ? axis->values[0] : flag->total;
    if (axis->count == 0 && among->count)
        settings->count_per_connection = howmany(flag->total, connections);
    if (axis->count == 0 || settings->as_flags)
        return;
    text_list_add(line->notes,
                  "%s -%c %" PRId64 " is a total: each of %" PRId64
                  " connections gets a count of %" PRId64,
                  settings->test->name, flag->letter, axis->values[0], connections,
                  howmany(axis->values[0], connections));
    axis->values[0] = howmany(axis->values[0], connections);
}

static void read_words(struct command_line *line, char *const *words)
{
    const struct test *test = line->settings->test;
    struct syntax syntax;
    syntax_init(&syntax, test->flags);
    int count = 0;
    while (words[count])
        count++;
    optind = 0;
    for (int letter;
         (letter = getopt_long(count, words, syntax.letters, syntax.options, NULL)) != -1;) {
        const struct test_flag *flag = test->flags;
        while (!flag_is_end(flag) && flag->letter != letter &&
               FIRST_LONG + (flag - test->flags) != letter)
            flag++;
        if (!flag_is_end(flag))
            apply(line, flag, flag_takes_argument(flag) ? optarg : "");
        else if (letter == 1)
            take_server_name(line, optarg);
        else if (letter == ':')
            input_errors_add(line->errors, line->position, "%s %.80s needs a value", test->name,
                             words[optind - 1]);
        else if (optopt && strncmp(words[optind - 1], "--", 2) != 0)
            input_errors_add(line->errors, line->position, "%s has no flag -%c", test->name,
                             optopt);
        else
            input_errors_add(line->errors, line->position, "%s has no flag %.80s", test->name,
                             words[optind - 1]);
    }
    for (; optind < count; optind++)
        take_server_name(line, words[optind]);
    syntax_clear(&syntax);
}

void command_line_read_for_test(struct settings *settings, char *const *words,
                                struct position position, struct text_list *notes,
                                struct input_errors *errors)
{
    settings->from_command_line = true;
    struct command_line line = {settings, position, notes, .errors = errors};
    read_words(&line, words);
    for (const struct test_flag *flag = settings->test->flags; !flag_is_end(flag); flag++)
        if (flag->total)
            divide_total(&line, flag);
}

void command_line_read(struct settings *settings, char *const *words, struct position position,
                       struct text_list *notes, struct input_errors *errors)
{
    struct error error;
    const char *slash = words[0] ? strrchr(words[0], '/') : NULL;
    const struct test *test = suite_require(slash ? slash + 1 : words[0] ? words[0] : "", &error);
    if (!test) {
        input_errors_add(errors, position, "%s", error.message);
        return;
    }
    settings->test = test;
    command_line_read_for_test(settings, words, position, notes, errors);
}

void command_line_read_text(struct settings *settings, const char *line, struct position position,
                            struct text_list *notes, struct input_errors *errors)
{
    const char *shell = strpbrk(line, "|&;<>$`");
    if (shell) {
        input_errors_add(errors, position,
                         "a command is read, never run by a shell, so '%c' cannot be used", *shell);
        return;
    }
    /* No flag's value holds a space, so quotes and backslashes can be treated as separators. */
    static const char separators[] = " \t\r\n\\'\"";
    char *copy = xstrdup(line), *words[MOST_WORDS + 1] = {0}, *rest;
    size_t count = 0;
    char *word = strtok_r(copy, separators, &rest);
    for (; word && count < MOST_WORDS; word = strtok_r(NULL, separators, &rest))
        words[count++] = word;
    if (word)
        input_errors_add(errors, position, "a command has %d words at most", MOST_WORDS);
    else
        command_line_read(settings, words, position, notes, errors);
    free(copy);
}
