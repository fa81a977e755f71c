#include "base/watchdog.h"

#include <errno.h>
#include <string.h>

#include "base/clock.h"
#include "base/units.h"

int64_t watchdog_deadline(const struct watchdog *watchdog)
{
    return clock_now() + watchdog->timeout;
}

bool watchdog_expired(const struct watchdog *watchdog, struct error *error)
{
    return FAIL_AS(error, CAUSE_TIMEOUT, "no progress for %s",
                   units_duration(watchdog->timeout).text);
}

bool watchdog_pause(const struct watchdog *watchdog, int64_t deadline, struct error *error)
{
    if (clock_now() >= deadline)
        return watchdog_expired(watchdog, error);
    poll(&(struct pollfd){.fd = watchdog->stop_fd, .events = POLLIN}, 1, 1);
    return watchdog_check_stop(watchdog, error);
}

bool watchdog_poll(const struct watchdog *watchdog, struct pollfd *fds, size_t count,
                   int64_t deadline, bool sleep, struct error *error)
{
    if (count > WATCHDOG_MAX_FDS)
        return FAIL(error, "cannot poll %zu descriptors at once; the limit is %d", count,
                    WATCHDOG_MAX_FDS);
    struct pollfd all[WATCHDOG_MAX_FDS + 1] = {{.fd = watchdog->stop_fd, .events = POLLIN}};
    memcpy(all + 1, fds, count * sizeof(*fds));

    int ready, left;
    do {
        left = clock_poll_timeout(deadline);
        ready = poll(all, count + 1, sleep ? left : 0);
    } while (ready < 0 && errno == EINTR);
    if (ready < 0)
        return FAIL(error, "poll failed (%s)", strerror(errno));
    memcpy(fds, all + 1, count * sizeof(*fds));

    if (all[0].revents)
        return FAIL_AS(error, CAUSE_INTERRUPTED, "stopped");
    /* A sleep that ran out returns true once, so the caller looks a last time before it fails. */
    return left != 0 || ready != 0 || watchdog_expired(watchdog, error);
}

bool watchdog_poll_long(const struct watchdog *watchdog, int fd, int64_t deadline,
                        struct error *error)
{
    for (struct pollfd ready = {.fd = fd, .events = POLLIN}; !ready.revents;) {
        int64_t soon = clock_now() + SECOND;
        if (!watchdog_note_progress(watchdog, error) ||
            !watchdog_poll(watchdog, &ready, 1, soon < deadline ? soon : deadline, true, error))
            return false;
    }
    return true;
}
