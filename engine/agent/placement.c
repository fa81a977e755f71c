#include "agent/placement.h"

#include <limits.h>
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

void placement_choose(const char *device, const int load[CPU_SETSIZE], int count, cpu_set_t *chosen)
{
    cpu_set_t spare, near = cores_near(device);
    if (sched_getaffinity(0, sizeof(spare), &spare) != 0)
        return;
    /* The highest cores are tried first, since the lowest take most interrupts and system work. For
     * a polling worker, an unused core is better than a shared one near the device. */
    for (; count > 0 && CPU_COUNT(&spare) > 0; count--) {
        int best = 0, least = INT_MAX;
        for (int core = CPU_SETSIZE - 1; core >= 0; core--) {
            int cost = 2 * load[core] + !CPU_ISSET(core, &near);
            if (CPU_ISSET(core, &spare) && cost < least) {
                best = core;
                least = cost;
            }
        }
        CPU_SET(best, chosen);
        CPU_CLR(best, &spare);
    }
}
