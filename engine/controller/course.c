#include "controller/course.h"

#include <string.h>

#include "base/text.h"
#include "plan/known_failures.h"

/* Several times what a record takes in the journal, and each side of a result. */
enum {
    RECORD_ROOM = 8 * 1024,
    SIDE_ROOM = 2 * 1024
};

bool course_record(struct course *course, const char *kind, const cJSON *json)
{
    /* After one failure, what room there is goes to the journal's end, which tells why. */
    course->unwritable =
        course->unwritable || !journal_append(course->run->journal, kind, json, &course->error);
    return !course->unwritable;
}

bool course_may_go_on(struct course *course)
{
    /* Cases that start no worker never wait in the loop. */
    fleet_catch_up(course->court.fleet);
    if (course->court.fleet->interruptions && !course->error.cause)
        error_set(&course->error, CAUSE_INTERRUPTED, "the run was interrupted");
    return !course->error.cause;
}

void course_run_round(struct course *course, struct round *round)
{
    /* No case starts whose result, and the journal's end after it, might find the disk full. */
    size_t bytes = RECORD_ROOM;
    for (size_t i = 0; i < round->count; i++)
        bytes += RECORD_ROOM + strlen(course->run->command_before) +
                 SIDE_ROOM * (size_t)round->trials[i].own.evidence.side_count;
    round->first_number = course->next_number;
    course->next_number += (int64_t)round->count * BOUTS_PER_TRIAL;
    if (journal_reserve(course->run->journal, bytes, &course->error))
        round_run(round, &course->court);
    for (size_t i = 0; i < round->count; i++) {
        course->worked |= round->trials[i].own.evidence.routed;
        trial_clear(&round->trials[i]);
    }
}

static void put_reproduce(const struct run *run, const struct test_case *test_case,
                          const struct pair *pair, cJSON *result, const char *options)
{
    bool whole =
        case_is_a_load(test_case) && json_is(result, "cause", cause_name(CAUSE_BELOW_THRESHOLD));
    char *command, *id = case_id(test_case, whole ? NULL : pair->ends, 0);
    size_t size;
    FILE *out = must(open_memstream(&command, &size));
    fprintf(out, "%s%s --only ", run->command_before, options);
    text_put_shell_word(out, id);
    fputs(run->command_after, out);
    fclose(out);
    json_put_text(result, "reproduce", command);
    free(command);
    free(id);
}

static void put_rails(const struct rails *rails, const struct pair *pair, cJSON *result)
{
    cJSON *endpoint;
    cJSON_ArrayForEach (endpoint, json_array(result, "endpoints")) {
        size_t seat = pair->seats[json_is(endpoint, "role", "server") ? SIDE_SERVER : SIDE_CLIENT];
        json_put_text(endpoint, "rail", rails->list[seat % rails->count].name);
    }
}

void course_publish(struct course *course, const struct test_case *test_case,
                    const struct pair *pair, cJSON *result, const char *options)
{
    struct run *run = course->run;
    const char *known = known_failures_find(run->known_failures, json_text(result, "id"));
    enum status status = STATUS_ERROR;
    status_parse(json_text(result, "status"), &status);
    put_rails(run->rails, pair, result);
    put_reproduce(run, test_case, pair, result, options);
    if (known && status == STATUS_PASS)
        json_push_text(json_get(result, "warnings"), "it passed, but is a known failure: %s",
                       known);
    else if (known && status != STATUS_SKIP &&
             !json_is(result, "cause", cause_name(CAUSE_INTERRUPTED)))
        json_put_text(result, "known_failure", known);
    run->failed |= status == STATUS_FAIL && !known;
    run->results += course_record(course, "result", result);
    terminal_result(run->terminal, result);
    forecast_show(&course->forecast, run->terminal);
}
