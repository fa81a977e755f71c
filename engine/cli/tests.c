#include "cli/commands.h"
#include "cli/options.h"
#include "plan/schema.h"
#include "suite/suite.h"

static const char *key_prefix(enum param_id id)
{
    return param_row(id)->role == ROLE_EXPECT ? "expect: " : "";
}

static struct quantity default_of(const struct test_param *param)
{
    return param->fallback == UNSET ? (struct quantity){"-"}
                                    : param_spell(param->id, param->fallback);
}

/* The stock flag that sets a parameter, as "-s, --size"; or empty. */
static struct quantity flag_for(const struct test *test, enum param_id id)
{
    struct quantity spelled = {""};
    for (const struct test_flag *flag = test->flags; flag->letter; flag++)
        if (flag->effect <= FLAG_TURNS_ON && flag->id == id)
            snprintf(spelled.text, sizeof(spelled.text), "-%c%s%s", flag->letter,
                     flag->name ? ", --" : "", flag->name ? flag->name : "");
    return spelled;
}

static void show_other_flags(const struct test *test, enum flag_effect effect, const char *heading)
{
    bool any = false;
    for (const struct test_flag *flag = test->flags; flag->letter; flag++) {
        if (flag->effect == effect) {
            printf("%s-%c (%s)", any ? ", " : heading, flag->letter, flag->value);
            any = true;
        }
    }
    fputs(any ? ".\n" : "", stdout);
}

static void show_remarks(const struct test *test)
{
    show_other_flags(test, FLAG_PLACES, "\nStock flags that have no effect, since WHERE decides: ");
    show_other_flags(test, FLAG_IS_ABSENT, "\nStock flags that are refused: ");
    printf("\nUnlike the stock program: %s\n", test->departures);
}

static void show_test(const struct test *test)
{
    printf("%s%s%s\n%s\n", test->name, test->alias ? ", also " : "", test->alias ? test->alias : "",
           test->summary);
    for (enum param_id id = 0; id < PARAMS; id++) {
        const struct test_param *param = test_param(test, id);
        if (!param)
            continue;
        printf("\n  %s%s: %s", key_prefix(id), param_row(id)->name,
               param_range(id, param->words).text);
        if (param->fallback != UNSET)
            printf("; default %s", default_of(param).text);
        if (*flag_for(test, id).text)
            printf("; stock flag %s", flag_for(test, id).text);
        printf("\n      %s", param_row(id)->help);
    }
    putchar('\n');
    show_remarks(test);
}

static void show_list(void)
{
    for (const struct test *const *test = suite; *test; test++) {
        printf("%s%s%s\n    %s\n    defaults:", (*test)->name, (*test)->alias ? ", also " : "",
               (*test)->alias ? (*test)->alias : "", (*test)->summary);
        for (enum param_id id = 0; id < PARAMS; id++) {
            const struct test_param *param = test_param(*test, id);
            if (param && param->fallback != UNSET && param_row(id)->role == ROLE_TRAFFIC)
                printf(" %s=%s", param_row(id)->name, default_of(param).text);
        }
        putchar('\n');
    }
    puts("\n'fabcheck tests NAME' shows all of a test's parameters.");
}

static void show_markdown(void)
{
    puts("# Tests and parameters\n\n<!-- Made by: fabcheck tests --markdown -->\n\n"
         "Each test has the name, traffic pattern and defaults of an rdma-core example program, "
         "which fabcheck\n"
         "never starts. A default of `-` leaves the setting to the device.\n\n"
         "## Parameters\n\n| Key | Values | Meaning |\n|---|---|---|");
    for (enum param_id id = 0; id < PARAMS; id++)
        printf("| `%s%s` | %s | %s%s |\n", key_prefix(id), param_row(id)->name,
               param_range(id, 0).text, param_row(id)->help,
               param_row(id)->single ? " Takes no list." : "");

    for (const struct test *const *test = suite; *test; test++) {
        printf("\n## %s\n\n%s", (*test)->name, (*test)->summary);
        if ((*test)->alias)
            printf(" Also named `%s`.", (*test)->alias);
        puts("\n\n| Key | Default | Stock flag |\n|---|---|---|");
        for (enum param_id id = 0; id < PARAMS; id++) {
            const struct test_param *param = test_param(*test, id);
            if (param)
                printf("| `%s%s`%s%s | %s | %s |\n", key_prefix(id), param_row(id)->name,
                       param->words ? ": only " : "",
                       param->words ? param_range(id, param->words).text : "",
                       default_of(param).text, flag_for(*test, id).text);
        }
        show_remarks(*test);
    }
}

static void show_schema(void)
{
    cJSON *schema = schema_of_scenarios();
    char *text = must(cJSON_Print(schema));
    puts(text);
    free(text);
    cJSON_Delete(schema);
}

int command_tests(int argc, char **argv)
{
    const char *schema = NULL, *markdown = NULL;
    const struct option_row rows[] = {
        {"schema", NULL, "print the JSON Schema of scenarios", &schema},
        {"markdown", NULL, "print the reference page", &markdown},
    };
    const struct usage usage = {
        "tests [NAME | --schema | --markdown]",
        "Lists the tests, or one test's parameters with their ranges and defaults.", rows,
        LENGTH(rows), .most_words = 1};
    struct arguments arguments;
    if (!options_parse(&usage, argc, argv, &arguments))
        return arguments.status;
    if (arguments.count + (schema != NULL) + (markdown != NULL) > 1) {
        complain("give one of NAME, --schema and --markdown");
        return EXIT_USAGE;
    }
    struct error error;
    const struct test *test = arguments.count ? suite_require(arguments.words[0], &error) : NULL;
    if (arguments.count && !test)
        return refuse(&error);
    if (test)
        show_test(test);
    else
        (schema ? show_schema : markdown ? show_markdown : show_list)();
    return fflush(stdout) == 0 && !ferror(stdout) ? 0 : EXIT_UNPROVEN;
}
