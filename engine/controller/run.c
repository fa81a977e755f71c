#include "controller/run.h"

#include "base/clock.h"
#include "controller/course.h"

static void record_untested(struct course *course, const struct endpoint *end, const char *state)
{
    cJSON *json = cJSON_CreateObject();
    endpoint_to_json(end, json);
    json_put_text(json, "state", state);
    course_record(course, "untested", json);
    cJSON_Delete(json);
}

static void record_hosts(struct course *course)
{
    const struct rails *rails = course->run->rails;
    for (size_t i = 0; i < rails->host_count; i++) {
        const struct host *host = &course->court.fleet->hosts[i];
        cJSON *json = host_to_json(host);
        course_record(course, "host", json);
        cJSON_Delete(json);
        if (host->excluded)
            record_untested(course, &(struct endpoint){host, NULL}, "excluded");
        for (const struct rail *rail = rails->list;
             !host->excluded && rail < rails->list + rails->count; rail++)
            if (rail->vacant[i] && rail->members[i].port)
                record_untested(course, &rail->members[i], "excluded");
    }
    for (size_t i = 0; i < rails->untested_count; i++)
        record_untested(course, &rails->untested[i], rails->untested[i].port->state);
}

static void record_partnerless(struct course *course)
{
    const struct rails *rails = course->run->rails;
    for (size_t seat = 0; course->wants_all && seat < rails->count * rails->host_count; seat++)
        if (!course->paired[seat] &&
            !rails->list[seat % rails->count].vacant[seat / rails->count] &&
            rails_seat(rails, seat)->port)
            record_untested(course, rails_seat(rails, seat), "no partner");
}

/* Each such record replaces the last, so a run that is killed has its list too. */
static void record_suspects(struct course *course)
{
    cJSON *json = cJSON_CreateObject();
    json_put(json, "list", suspects_to_json(&course->suspects));
    course_record(course, "suspects", json);
    cJSON_Delete(json);
    course->suspects.changed = false;
}

static void run_laps(struct course *course)
{
    const struct run *run = course->run;
    for (; course->lap == 0 || clock_now() < course->ends_at; course->lap++) {
        course->worked = false;
        for (size_t i = 0; i < run->plan->count; i++) {
            if (!course_may_go_on(course))
                return;
            heat_run(course, &run->plan->cases[i]);
            if (course->suspects.changed)
                record_suspects(course);
        }
        if (!course->worked && clock_now() < course->ends_at && !course->error.cause)
            error_set(&course->error, CAUSE_INTERRUPTED,
                      "no case can start, so the plan is not repeated");
    }
}

bool run_plan(struct run *run, struct fleet *fleet, struct error *error)
{
    const struct rails *rails = run->rails;
    struct course course = {.run = run,
                            .court = {fleet, .seed = run->seed, .rail_count = rails->count},
                            .ends_at = clock_now() + run->lasts};
    struct endpoint *seats = xcalloc(rails->count * rails->host_count, sizeof(*seats));
    course.paired = xcalloc(rails->count * rails->host_count, sizeof(bool));
    const char **rail_names = xcalloc(rails->count, sizeof(char *));
    for (size_t seat = 0; seat < rails->count * rails->host_count; seat++) {
        seats[seat] = *rails_seat(rails, seat);
        rail_names[seat % rails->count] = rails->list[seat % rails->count].name;
    }
    suspects_init(&course.suspects, seats, rails->count * rails->host_count, rail_names,
                  rails->count);
    forecast_init(&course.forecast, run);
    record_hosts(&course);

    run->terminal->hurried = true;
    run_laps(&course);
    if (course_may_go_on(&course))
        record_partnerless(&course);
    run->terminal->hurried = false;
    if (course.suspects.count)
        record_suspects(&course);
    suspects_clear(&course.suspects);
    memo_clear(&course.court.memo);
    free(rail_names);
    free(course.paired);
    free(seats);
    *error = course.error;
    return !error->cause;
}
