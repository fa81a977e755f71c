#include "cli/request.h"

#include "cli/shipped.h"
#include "plan/scenario.h"

static bool tell(struct problems *problems, const char *source)
{
    bool clean = problems->count == 0;
    problems_print(problems, source, stderr);
    problems_clear(problems);
    return clean;
}

static bool read_scenario(struct plan *plan, const char *name)
{
    struct problems problems = {0};
    struct error error;
    char *path = shipped_or_own(name, &error);
    if (!path) {
        complain("%s", error.message);
        return false;
    }
    scenario_read_file(plan, path, &problems);
    bool ok = tell(&problems, path);
    free(path);
    return ok;
}

bool request_read(struct plan *plan, const struct arguments *arguments)
{
    bool has_command = arguments->rest && *arguments->rest, ok = true;
    if (has_command == (arguments->count > 0)) {
        complain("name a scenario, such as 'smoke', or give one test's command line after '--'%s",
                 has_command ? ", not both" : "");
        return false;
    }
    for (size_t i = 0; i < arguments->count; i++)
        ok &= read_scenario(plan, arguments->words[i]);
    if (has_command) {
        struct problems problems = {0};
        scenario_read_command(plan, arguments->rest, &problems);
        ok = tell(&problems, "fabcheck");
    }
    const cJSON *note;
    cJSON_ArrayForEach (note, (ok ? plan->notes : NULL))
        complain("note: %s", json_as_text(note));
    return ok;
}
