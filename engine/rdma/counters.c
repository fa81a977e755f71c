#include "rdma/counters.h"

#include <dirent.h>
#include <limits.h>
#include <poll.h>
#include <string.h>

#include "base/clock.h"
#include "base/file.h"
#include "rdma/device.h"

/* Those that tell of traffic, loss and link errors. Adapters have dozens more, and a read can cost
 * a firmware command. */
static const char *const wanted[] = {
    /* every InfiniBand-style port */
    "port_xmit_packets",
    "port_rcv_packets",
    "port_xmit_discards",
    "port_rcv_errors",
    "symbol_error",
    "link_error_recovery",
    "link_downed",
    /* rxe */
    "sent_pkts",
    "rcvd_pkts",
    "rdma_sends",
    "rdma_recvs",
    "completer_retry_err",
    "retry_exceeded_err",
    "retry_rnr_exceeded_err",
    "out_of_seq_request",
    "rcvd_seq_err",
    "duplicate_request",
    "rcvd_rnr_err",
    "send_rnr_err",
    "send_err",
    /* mlx5 */
    "local_ack_timeout_err",
    "packet_seq_err",
    "implied_nak_seq_err",
    "out_of_sequence",
    "roce_adp_retrans",
    "rnr_nak_retry_err",
    "out_of_buffer",
    /* bnxt_re, irdma, efa */
    "to_retransmits",
    "seq_err_naks_rcvd",
    "oos_drop_count",
    "rnr_naks_rcvd",
    "rx_out_of_buffer",
    "tcpRetransSegs",
    "RetransSegs",
    "rx_drops",
};

static bool is_wanted(const char *name)
{
    for (size_t i = 0; i < LENGTH(wanted); i++)
        if (strcmp(name, wanted[i]) == 0)
            return true;
    return false;
}

static void read_folder(const struct route *route, const char *name, cJSON *counters)
{
    char path[PATH_MAX], line[32], *end;
    snprintf(path, sizeof(path), SYSFS_RDMA "/%s/ports/%d/%s", route->device, route->port, name);
    DIR *folder = opendir(path);
    if (!folder)
        return;
    for (struct dirent *entry; (entry = readdir(folder));) {
        if (!is_wanted(entry->d_name) ||
            !file_line(line, sizeof(line), "%s/%s", path, entry->d_name))
            continue;
        int64_t value = strtoll(line, &end, 10);
        if (end != line)
            json_put_int(counters, entry->d_name, value);
    }
    closedir(folder);
}

cJSON *counters_read(const struct route *route)
{
    cJSON *counters = cJSON_CreateObject();
    read_folder(route, "counters", counters);
    read_folder(route, "hw_counters", counters);
    return counters;
}

/* The kernel serves hw_counters from a cache for `lifespan` milliseconds, which it counts in
 * scheduler ticks of up to 10 ms. False if that is too long to wait out. */
static bool outwait_cache(const struct route *route, int64_t quiet_since)
{
    char line[32];
    if (!file_line(line, sizeof(line), SYSFS_RDMA "/%s/ports/%d/hw_counters/lifespan",
                   route->device, route->port))
        return true;
    int64_t lifespan = strtoll(line, NULL, 10) * MILLISECOND;
    if (lifespan > SECOND)
        return false;
    if (lifespan > 0)
        poll(NULL, 0, clock_poll_timeout(quiet_since + lifespan + 10 * MILLISECOND));
    return true;
}

void counters_since(const struct route *route, const cJSON *before, int64_t quiet_since,
                    cJSON *deltas)
{
    cJSON *after = cJSON_CreateObject();
    read_folder(route, "counters", after);
    if (outwait_cache(route, quiet_since))
        read_folder(route, "hw_counters", after);

    const cJSON *counter;
    cJSON_ArrayForEach (counter, after) {
        int64_t start = json_int(before, counter->string, -1), end = json_as_int(counter, -1);
        /* mlx5's are 32 bits wide. From lower down, a fall is a reset, and tells nothing. */
        if (end < start && start > INT32_MAX && start <= UINT32_MAX)
            end += INT64_C(1) << 32;
        if (start >= 0 && end >= start)
            json_put_int(deltas, counter->string, end - start);
    }
    cJSON_Delete(after);
}
