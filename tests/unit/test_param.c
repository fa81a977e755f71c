#include "unit.h"

#include "base/clock.h"
#include "model/param.h"

TEST(the_traffic_parameters_are_in_the_order_that_ids_promise)
{
    const char *previous = "";
    for (enum param_id id = 0; id < PARAMS; id++) {
        if (param_row(id)->role == ROLE_TRAFFIC) {
            assert_true(strcmp(previous, param_row(id)->name) < 0);
            previous = param_row(id)->name;
        }
    }
}

TEST(every_row_takes_its_bounds_and_nothing_past_them)
{
    for (enum param_id id = 0; id < PARAMS; id++) {
        const struct param *row = param_row(id);
        struct error error;
        int64_t value;
        if (row->type == TYPE_GROUP)
            continue;
        const int64_t bounds[] = {row->min, row->max, row->min - 1, row->max + 1};
        for (size_t i = 0; i < (row->type == TYPE_CHOICE || row->type == TYPE_FLAG ? 2 : 4); i++) {
            int64_t stored = row->type == TYPE_SHARE ? UNSET - bounds[i] : bounds[i];
            assert_int_equal(param_parse(id, 0, param_format(id, stored).text, &value, &error),
                             i < 2);
            assert_true(i >= 2 || value == stored);
        }
    }
}

TEST(the_wire_form_gives_back_the_same_values)
{
    struct params sent, received;
    struct error error;
    params_clear(&sent);
    sent.value[PARAM_SIZE] = GIB;
    sent.value[PARAM_TIMEOUT] = 1500 * MILLISECOND;
    sent.value[PARAM_VERIFY] = VERIFY_OFF;
    sent.value[PARAM_MIGRATE] = false;
    assert_true(
        param_parse(PARAM_MIN_BANDWIDTH, 0, "92.5%", &sent.value[PARAM_MIN_BANDWIDTH], &error));
    cJSON *json = params_to_json(&sent);
    assert_true(params_from_json(&received, json, &error));
    assert_memory_equal(sent.value, received.value, sizeof(sent.value));

    json_put_int(json, "size", -5);
    assert_false(params_from_json(&received, json, &error));
    cJSON_Delete(json);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_traffic_parameters_are_in_the_order_that_ids_promise),
        cmocka_unit_test(every_row_takes_its_bounds_and_nothing_past_them),
        cmocka_unit_test(the_wire_form_gives_back_the_same_values),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
