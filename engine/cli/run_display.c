#include "cli/run_display.h"

#include <inttypes.h>

#include "base/clock.h"

static void show_result(void *context, const struct result *result)
{
    terminal_show_result(((struct run_display *)context)->terminal, result);
}

/* On a terminal's progress line; into a pipe, as one line a minute. */
static void show_progress(void *context, const struct run_progress *progress)
{
    struct run_display *display = context;
    struct terminal *terminal = display->terminal;
    if (!terminal->interactive && clock_now() - display->progress_shown_at < MINUTE) {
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
    *display = (struct run_display){terminal, clock_now()};
    return (struct run_observer){show_result, show_progress, show_listening, display};
}
