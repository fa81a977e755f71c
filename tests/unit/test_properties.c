/* Properties that hold of any input, tried on random ones. FABCHECK_TEST_SEED chooses others. */
#include "unit.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/clock.h"
#include "plan/scenario.h"
#include "traffic/pattern.h"

enum {
    ROUNDS = 2000
};

static int64_t below(int64_t bound)
{
    static unsigned short state[3];
    static bool seeded;
    if (!seeded) {
        const char *seed = getenv("FABCHECK_TEST_SEED");
        state[1] = (unsigned short)(seed ? strtol(seed, NULL, 10) : 1);
        seeded = true;
    }
    int64_t high = nrand48(state);
    return (high << 31 | nrand48(state)) % bound;
}

/* Of any magnitude alike. */
static int64_t between(int64_t least, int64_t most)
{
    int64_t span = most - least;
    span >>= below(64 - __builtin_clzll(span | 1));
    return least + below(span + 1);
}

TEST(a_quantity_reads_the_same_in_every_unit)
{
    static const struct {
        bool (*parse)(const char *, int64_t *);
        const char *name;
        int64_t factor;
    } units[] = {
        {units_parse_size, "", 1},
        {units_parse_size, "k", KIB},
        {units_parse_size, "KB", KIB},
        {units_parse_size, "MiB", MIB},
        {units_parse_size, "G", GIB},
        {units_parse_duration, "us", 1000},
        {units_parse_duration, "ms", MILLISECOND},
        {units_parse_duration, "m", MINUTE},
        {units_parse_rate, "Mbps", 1000000},
        {units_parse_rate, "Gb/s", 1000000000},
        {units_parse_rate, "GB/s", 8000000000},
    };
    for (int round = 0; round < ROUNDS; round++) {
        int64_t unit = below(LENGTH(units)), number = between(1, 100000), value;
        bool half = units[unit].factor > 1 && below(2);
        char text[64];
        snprintf(text, sizeof(text), "%" PRId64 "%s%s%s", number, half ? ".5" : "",
                 *units[unit].name && below(2) ? " " : "", units[unit].name);
        assert_true(units[unit].parse(text, &value));
        assert_int_equal(value, number * units[unit].factor + half * units[unit].factor / 2);
    }
}

TEST(any_value_of_any_parameter_is_read_back_from_its_spelling)
{
    for (int round = 0; round < 10 * ROUNDS; round++) {
        enum param_id id = (enum param_id)below(PARAMS);
        const struct param *row = param_row(id);
        if (row->type == TYPE_GROUP || row->type == TYPE_CHOICE || row->type == TYPE_MTU)
            continue;
        int64_t value = between(row->min, row->max), read;
        value = row->type == TYPE_SHARE ? UNSET - value : value;
        struct error error;
        if (row->type == TYPE_PKEY && !(value & 0x7fff))
            continue;
        if (!param_parse(id, 0, param_format(id, value).text, &read, &error))
            fail_msg("%s %s", row->name, error.message);
        assert_int_equal(read, value);
    }
}

struct list {
    const char *key;
    int64_t values[4];
    int count;
};

/* The keys start at any of them, and the values at any of theirs, in either base. */
static void read_shuffled(struct plan *plan, const struct list *lists, int count, int64_t repeat)
{
    struct error text = {0};
    struct input_errors errors = {0};
    error_append(&text, "tests: [{test: ucmatose, repeat: %" PRId64, repeat);
    for (int64_t i = 0, first = below(count); i < count; i++) {
        const struct list *list = &lists[(first + i) % count];
        error_append(&text, ", %s: [", list->key);
        for (int64_t j = 0, start = below(list->count); j < list->count; j++)
            error_append(&text, below(2) ? "%" PRId64 ", " : "0x%" PRIx64 ", ",
                         list->values[(start + j) % list->count]);
        error_append(&text, "]");
    }
    error_append(&text, "}]");
    *plan = (struct plan){0};
    scenario_read_text(plan, text.message, strlen(text.message), "s", &errors);
    if (errors.count)
        fail_msg("%s: %s", text.message, errors.list[0].text);
    plan_number_repeats(plan);
}

static int compare_texts(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

static char **sorted_ids(const struct plan *plan)
{
    char **ids = xcalloc(plan->count, sizeof(*ids));
    for (size_t i = 0; i < plan->count; i++)
        ids[i] = case_id(&plan->cases[i], NULL, 0);
    qsort(ids, plan->count, sizeof(*ids), compare_texts);
    return ids;
}

TEST(lists_give_each_combination_once_under_an_id_that_ignores_order_and_spelling)
{
    for (int round = 0; round < ROUNDS / 20; round++) {
        struct list lists[] = {
            {.key = "size"}, {.key = "count"}, {.key = "tos"}, {.key = "connections"}};
        int count = (int)between(1, LENGTH(lists));
        int64_t repeat = 1 + below(3), cases = repeat;
        for (struct list *list = lists; list < lists + count; list++) {
            list->count = 1 + (int)below(LENGTH(list->values));
            cases *= list->count;
            for (int i = 0; i < list->count; i++)
                list->values[i] = (i ? list->values[i - 1] : 0) + 1 + below(60);
        }
        struct plan plans[2];
        char **ids[2];
        for (int i = 0; i < 2; i++) {
            read_shuffled(&plans[i], lists, count, repeat);
            assert_int_equal(plans[i].count, cases);
            ids[i] = sorted_ids(&plans[i]);
        }
        for (int64_t i = cases; i-- > 0;) {
            assert_string_equal(ids[0][i], ids[1][i]);
            assert_true(i == 0 || strcmp(ids[0][i - 1], ids[0][i]) != 0);
            free(ids[0][i]);
            free(ids[1][i]);
        }
        for (int i = 0; i < 2; i++) {
            free(ids[i]);
            plan_clear(&plans[i]);
        }
    }
}

TEST(a_payload_passes_at_any_alignment_until_a_byte_changes_or_it_is_another_messages)
{
    static uint8_t buffer[70000];
    for (int round = 0; round < ROUNDS; round++) {
        size_t size = (size_t)between(8, 65536), place = (size_t)below((int64_t)size);
        uint8_t *data = buffer + below(64);
        struct message message = {pattern_stream((uint32_t)below(UINT32_MAX), (int)below(65),
                                                 (uint32_t)below(4096)),
                                  between(0, INT32_MAX), size},
                       other = message;
        struct error error;
        pattern_fill(&message, data, 0, place);
        pattern_fill(&message, data, place, size);
        assert_true(pattern_check(&message, data, 0, size, &error));
        other.sequence += between(1, INT32_MAX);
        assert_false(pattern_check(&other, data, 0, size, &error));

        char offset[32];
        snprintf(offset, sizeof(offset), "at offset %zu ", place);
        data[place] ^= (uint8_t)between(1, 255);
        assert_false(pattern_check(&message, data, 0, size, &error));
        assert_contains(error.message, offset);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_quantity_reads_the_same_in_every_unit),
        cmocka_unit_test(any_value_of_any_parameter_is_read_back_from_its_spelling),
        cmocka_unit_test(
            lists_give_each_combination_once_under_an_id_that_ignores_order_and_spelling),
        cmocka_unit_test(
            a_payload_passes_at_any_alignment_until_a_byte_changes_or_it_is_another_messages),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
