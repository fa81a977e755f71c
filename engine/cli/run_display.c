#include "cli/run_display.h"

#include <inttypes.h>

#include "base/clock.h"

/* On a terminal, of the passes and skips, and of the rest. A pipe or a log gets them all. */
enum {
    MOST_SHOWN = 100
};

static void show_result(void *context, const struct result *result)
{
    struct run_display *display = context;
    bool is_bad = result->status == STATUS_FAIL || result->status == STATUS_ERROR;
    int64_t count = is_bad ? ++display->failures : ++display->others;
    display->passes += result->status == STATUS_PASS;
    if (display->is_quiet)
        return;
    if (count <= MOST_SHOWN || !display->terminal->interactive)
        terminal_show_result(display->terminal, result);
    else if (count == MOST_SHOWN + 1)
        terminal_print_line(display->terminal,
                            "Further %s are only counted here. The reports have them all.",
                            is_bad ? "failures and errors" : "passes and skips");
}

/* On a terminal's progress line; into a pipe, as one line a minute. */
static void show_progress(void *context, const struct run_progress *progress)
{
    struct run_display *display = context;
    struct terminal *terminal = display->terminal;
    if (display->is_quiet ||
        (!terminal->interactive && clock_now() - display->progress_shown_at < MINUTE)) {
        terminal_flush(terminal);
        return;
    }
    struct error line = {0};
    int64_t left = progress->time_left;
    error_append(&line, "[%zu/%zu", progress->case_index + 1, progress->case_count);
    if (progress->round_count > 1)
        error_append(&line, ", round %zu/%zu", progress->round_index + 1, progress->round_count);
    if (left >= HOUR)
        error_append(&line, ", about %" PRId64 " h %" PRId64 " min left", left / HOUR,
                     left % HOUR / MINUTE);
    else if (left >= 5 * SECOND)
        error_append(&line, ", about %" PRId64 " %s left",
                     left / (left < 2 * MINUTE ? SECOND : MINUTE), left < 2 * MINUTE ? "s" : "min");
    if (display->failures + display->others > MOST_SHOWN)
        error_append(&line, "; %" PRId64 " passed, %" PRId64 " failed", display->passes,
                     display->failures);
    display->progress_shown_at = clock_now();
    (terminal->interactive ? terminal_progress : terminal_print_line)(
        terminal, "%s] %s", line.message, progress->id_prefix);
}

static void show_listening(void *context, int port, int64_t wait)
{
    terminal_print_line(((struct run_display *)context)->terminal,
                        "Waiting up to %s for a client on port %d", units_duration(wait).text,
                        port);
}

struct run_observer run_display_observer(struct run_display *display, struct terminal *terminal)
{
    *display = (struct run_display){terminal, .progress_shown_at = clock_now()};
    return (struct run_observer){show_result, show_progress, show_listening, display};
}
