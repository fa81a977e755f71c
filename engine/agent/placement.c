#include "agent/placement.h"

#include <stdlib.h>

#include "base/file.h"
#include "rdma/device.h"

/* From a list such as "0-15,32-47". A software device has none. */
static cpu_set_t cores_near(const char *device)
{
    char list[4096];
    cpu_set_t near;
    CPU_ZERO(&near);
    file_line(list, sizeof(list), SYSFS_RDMA "/%s/device/local_cpulist", device);
    for (char *at = list; *at; at += *at != '\0') {
        long first = strtol(at, &at, 10), last = *at == '-' ? strtol(at + 1, &at, 10) : first;
        for (; first >= 0 && first <= last && first < CPU_SETSIZE; first++)
            CPU_SET(first, &near);
    }
    return near;
}

int placement_choose(const char *device, const int load[CPU_SETSIZE])
{
    cpu_set_t allowed, near = cores_near(device);
    if (sched_getaffinity(0, sizeof(allowed), &allowed) != 0)
        return -1;
    CPU_AND(&near, &near, &allowed);
    /* From the top, since the lowest cores take most of a system's chores. A core to itself is
     * worth more to a polling worker than a near one. */
    int best = -1;
    for (int core = CPU_SETSIZE - 1; core >= 0; core--)
        if (CPU_ISSET(core, &allowed) && (best < 0 || 2 * load[core] + !CPU_ISSET(core, &near) <
                                                          2 * load[best] + !CPU_ISSET(best, &near)))
            best = core;
    return best;
}
