#include "base/watch.h"

#include <errno.h>
#include <string.h>

#include "base/clock.h"
#include "base/units.h"

int64_t watch_deadline(const struct watch *watch)
{
    return clock_now() + watch->timeout;
}

bool watch_expired(const struct watch *watch, struct error *error)
{
    return FAIL_AS(error, CAUSE_TIMEOUT, "no progress for %s", units_duration(watch->timeout).text);
}

bool watch_rest(const struct watch *watch, int64_t deadline, struct error *error)
{
    if (clock_now() >= deadline)
        return watch_expired(watch, error);
    poll(&(struct pollfd){.fd = watch->stop_fd, .events = POLLIN}, 1, 1);
    return watch_check(watch, error);
}

bool watch_poll(const struct watch *watch, struct pollfd *fds, size_t count, int64_t deadline,
                bool sleep, struct error *error)
{
    struct pollfd all[WATCH_MAX_FDS + 1] = {{.fd = watch->stop_fd, .events = POLLIN}};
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
    return left != 0 || ready != 0 || watch_expired(watch, error);
}

bool watch_linger(const struct watch *watch, int fd, int64_t deadline, struct error *error)
{
    for (struct pollfd ready = {.fd = fd, .events = POLLIN}; !ready.revents;) {
        int64_t soon = clock_now() + SECOND;
        if (!watch_beat(watch, error) ||
            !watch_poll(watch, &ready, 1, soon < deadline ? soon : deadline, true, error))
            return false;
    }
    return true;
}
