/* A scenario file. */
#include "plan_check.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct plan plan = {0};
    struct input_errors errors = {0};
    char *text = fuzz_text(data, size);
    scenario_read_text(&plan, text, size, "fuzz", &errors);
    plan_check(&plan, &errors);
    free(text);
    return 0;
}
