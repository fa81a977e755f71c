#include "rdma/memory.h"

#include <errno.h>
#include <linux/capability.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/file.h"
#include "base/units.h"
#include "rdma/device.h"

enum {
    CACHE_LINE = 64
};

int64_t memory_locked_limit(void)
{
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct held[_LINUX_CAPABILITY_U32S_3] = {{0}};
    struct rlimit limit;
    if (syscall(SYS_capget, &header, held) == 0 && (held[0].effective & CAP_TO_MASK(CAP_IPC_LOCK)))
        return INT64_MAX;
    if (getrlimit(RLIMIT_MEMLOCK, &limit) != 0 || limit.rlim_cur > INT64_MAX)
        return INT64_MAX;
    return (int64_t)limit.rlim_cur;
}

void memory_raise_limit(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_MEMLOCK, &limit) == 0)
        setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

int64_t memory_budget(void)
{
    /* The other half of the limit is the margin for what a driver pins unasked. */
    int64_t half = memory_locked_limit() / 2;
    return MIN(half, MEMORY_FULL_BUDGET);
}

size_t memory_stride(size_t message_size)
{
    return roundup(message_size, CACHE_LINE);
}

/* Asks the kernel, since queues count against the limit as well as registered memory. */
static int64_t pinned_so_far(void)
{
    size_t size;
    char *status = file_read("/proc/self/status", 16 * KIB, &size, &(struct error){0});
    const char *line = status ? strstr(status, "VmPin:") : NULL;
    int64_t pinned = line ? strtoll(line + strlen("VmPin:"), NULL, 10) * KIB : 0;
    free(status);
    return pinned;
}

void memory_error(struct error *error, int number, const char *action, size_t bytes)
{
    device_error(error, number, action);
    int64_t limit = memory_locked_limit();
    if (limit == INT64_MAX || (number != ENOMEM && number != EPERM))
        return;
    int64_t needed = pinned_so_far() + (int64_t)bytes;
    if (needed > limit || limit == 0)
        error->cause = CAUSE_MEMLOCK;
    if (bytes)
        error_append(error, "; the test needs %s locked", units_size(needed).text);
    error_append(error, "; the memlock limit is %s", units_size(limit).text);
}

bool memory_open(struct memory *memory, struct ibv_pd *pd, size_t slots, size_t message_size,
                 int access, struct error *error)
{
    memory->stride = memory_stride(message_size);
    memory->length = slots * memory->stride;
    /* Pinning more would wake the kernel's OOM killer, which may choose somebody else's job. */
    int64_t installed = (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    if ((int64_t)memory->length > installed / 3)
        return FAIL_AS(error, CAUSE_UNSUPPORTED,
                       "the test needs %s for its messages, over a third of this host's %s",
                       units_size((int64_t)memory->length).text, units_size(installed).text);

    void *base =
        mmap(NULL, memory->length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (base == MAP_FAILED)
        return FAIL_ERRNO(error, errno, "allocate memory for the messages");
    memory->base = base;
    if (!pd)
        return true;
    memory->mr = ibv_reg_mr(pd, base, memory->length, IBV_ACCESS_LOCAL_WRITE | access);
    if (!memory->mr)
        memory_error(error, errno, "register memory", memory->length);
    return memory->mr != NULL;
}

void memory_close(struct memory *memory)
{
    if (memory->mr)
        ibv_dereg_mr(memory->mr);
    if (memory->base)
        munmap(memory->base, memory->length);
    *memory = (struct memory){0};
}
