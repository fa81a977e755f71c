#include "reporters/terminal.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#include "base/text.h"
#include "base/units.h"
#include "reporters/headline.h"
#include "reporters/suspect_text.h"

#define INDENT "       "
enum {
    MOST_SUSPECTS_SHOWN = 32
};

static const char *const status_labels[STATUSES] = {[STATUS_PASS] = "PASS ",
                                                    [STATUS_FAIL] = "FAIL ",
                                                    [STATUS_SKIP] = "SKIP ",
                                                    [STATUS_ERROR] = "ERROR"};

/* The time of each of cmtime's steps, from the metrics step_NAME_ns. */
static void queue_steps(struct terminal *terminal, const struct metrics *metrics)
{
    struct error steps = {0};
    for (enum metric_id id = METRIC_STEP_CREATE_ID; id <= METRIC_STEP_DESTROY; id++) {
        if (!reading_is_taken(metrics->of[id]))
            continue;
        const char *name = metric_name(id) + strlen("step_");
        error_append(&steps, "%s%.*s %s", *steps.message ? ", " : "",
                     (int)(strlen(name) - strlen("_ns")), name,
                     units_duration(reading_or(metrics->of[id], 0)).text);
    }
    if (*steps.message)
        terminal_queue_line(terminal, INDENT "per connection: %s", steps.message);
}

static void queue_pass(struct terminal *terminal, const struct result *result)
{
    const struct reading *metric = result->metrics.of;
    struct error proof = {0};
    if (result->cause)
        error_append(&proof, "%s, as expected", cause_name(result->cause));
    else if (reading_value(metric[METRIC_MESSAGES]) > 0)
        error_append(&proof, "%s verified",
                     units_size(reading_or(metric[METRIC_BYTES_VERIFIED], 0)).text);
    else
        error_append(&proof, "%" PRId64 " connected, no data",
                     reading_or(metric[METRIC_CONNECTIONS], 0));
    if (reading_value(metric[METRIC_LOST]) > 0)
        error_append(&proof, ", %" PRId64 " lost", reading_value(metric[METRIC_LOST]));
    if (reading_is_taken(metric[METRIC_LATENCY_P50]))
        error_append(&proof, ", p50 %s, p99 %s",
                     units_duration(reading_or(metric[METRIC_LATENCY_P50], 0)).text,
                     units_duration(reading_or(metric[METRIC_LATENCY_P99], 0)).text);
    if (reading_is_taken(metric[METRIC_BANDWIDTH]))
        error_append(&proof, ", %s", units_rate(reading_or(metric[METRIC_BANDWIDTH], 0)).text);
    if (result->path != PATH_FABRIC)
        error_append(&proof, " (%s)", traffic_path_name(result->path));
    terminal_queue_line(terminal, "  %s  %s", result->id, proof.message);
    queue_steps(terminal, &result->metrics);
}

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

static void queue_problem(struct terminal *terminal, const struct result *result)
{
    terminal_queue_line(terminal, "  %s", result->id);
    terminal_queue_line(terminal, INDENT "%s: %s", cause_name(result->cause),
                        or_empty(result->message));
    if (result->known_failure) {
        terminal_queue_line(terminal, INDENT "known: %s", result->known_failure);
        return;
    }
    /* A dead host fails every case, so advice that was just shown is not repeated. */
    const char *advice = or_empty(result->advice);
    if (result->status == STATUS_SKIP || result->cause == CAUSE_INTERRUPTED ||
        strcmp(advice, terminal->last_advice) == 0)
        return;
    snprintf(terminal->last_advice, sizeof(terminal->last_advice), "%s", advice);
    terminal_queue_line(terminal, INDENT "advice: %s", advice);
    terminal_queue_line(terminal, INDENT "reproduce: %s", or_empty(result->reproduce));
}

void terminal_show_result(struct terminal *terminal, const struct result *result)
{
    if (result->known_failure)
        terminal_queue_label(terminal, STATUS_SKIP, "KNOWN");
    else
        terminal_queue_label(terminal, result->status, status_labels[result->status]);
    if (result->status == STATUS_PASS)
        queue_pass(terminal, result);
    else
        queue_problem(terminal, result);
    for (size_t i = 0; i < result->warnings.count; i++)
        terminal_queue_line(terminal, INDENT "warning: %s", result->warnings.items[i]);
    terminal_flush(terminal);
}

static void show_untested(struct terminal *terminal, const struct run_summary *summary)
{
    struct error list = {0};
    for (int64_t i = 0; i < MIN(summary->untested, UNTESTED_EXAMPLES); i++)
        error_append(&list, " %s (%s)", summary->first_untested[i].label.text,
                     summary->first_untested[i].state);
    if (summary->untested)
        terminal_print_line(terminal, "%s:%s%s", headline_untested(summary).text, list.message,
                            summary->untested > UNTESTED_EXAMPLES ? " ..." : "");
}

static void show_suspects(struct terminal *terminal, const struct run_summary *summary)
{
    size_t count = summary->suspect_count;
    const char *last_advice = "";
    for (size_t i = 0; i < MIN(count, MOST_SUSPECTS_SHOWN); i++) {
        const struct stored_suspect *suspect = &summary->suspects[i];
        terminal_queue_label(terminal, STATUS_FAIL, "SUSPECT");
        terminal_print_line(terminal, " %s: %s, in %" PRId64 " result%s",
                            suspect_name(suspect).text, suspect_causes(suspect).text,
                            suspect->failures, PLURAL(suspect->failures));
        terminal_print_line(terminal, INDENT " %s", suspect->explanation.message);
        if (strcmp(suspect->explanation.advice, last_advice) != 0)
            terminal_print_line(terminal, INDENT " advice: %s", suspect->explanation.advice);
        last_advice = suspect->explanation.advice;
    }
    if (count > MOST_SUSPECTS_SHOWN)
        terminal_print_line(terminal, "and %zu more, in results.json", count - MOST_SUSPECTS_SHOWN);
    if (count)
        terminal_print_line(terminal, "%s", "");
}

void terminal_show_summary(struct terminal *terminal, const struct run_summary *summary)
{

    terminal_print_line(terminal, "%s", "");
    show_suspects(terminal, summary);
    show_untested(terminal, summary);
    const char *incomplete = run_summary_why_incomplete(summary);
    if (incomplete)
        terminal_print_line(terminal, "Incomplete: %s", incomplete);

    struct phrase known = headline_known_failures(summary);
    if (*known.text)
        terminal_print_line(terminal, "%s", known.text);
    terminal_queue_label(terminal, headline_status(summary), headline_verdict(summary));
    terminal_print_line(terminal, ": %s", headline_counts(summary).text);
}
