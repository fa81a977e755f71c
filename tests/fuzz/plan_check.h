/* What must hold of any input that is read into a plan. */
#pragma once

#include "agent/worker.h"
#include "fuzz.h"
#include "plan/scenario.h"

/* Either the input is refused with a reason, or an agent would take its cases as they are. Clears
 * both. */
static inline void plan_check(struct plan *plan, struct input_errors *errors)
{
    REQUIRE(errors->count > 0 || plan->count > 0);
    plan_number_repeats(plan);
    for (size_t i = 0; errors->count == 0 && i < plan->count; i += 1 + plan->count / 16) {
        struct worker_job sent = {.params = plan->cases[i].params}, received;
        struct error error;
        cJSON *message = cJSON_CreateObject();
        snprintf(sent.test, sizeof(sent.test), "%s", plan->cases[i].test->name);
        worker_job_test_to_json(&sent, message);
        worker_job_start_to_json(&sent, message);
        json_put_int(message, "side", sent.side);
        REQUIRE(worker_job_from_json(&received, message, message, &error) &&
                worker_accept(&received, &error));
        REQUIRE(memcmp(sent.params.value, received.params.value, sizeof(sent.params.value)) == 0);
        cJSON_Delete(message);
        free(case_id(&plan->cases[i], NULL, 0));
    }
    input_errors_clear(errors);
    plan_clear(plan);
}
