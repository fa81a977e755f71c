/* Preloaded into an agent, this gives a host without RDMA the facts of several RoCE ports, with
 * addresses on the loopback interface. Only kernel sockets can run between them, which is enough to
 * load a controller as a cluster with several rails does.
 *
 * BENCH_HOST is the host's number, and BENCH_RAILS the number of its ports. Port R has the address
 * 127.(100 + R).HOST.1/16. */
#include <arpa/inet.h>
#include <dirent.h>
#include <dlfcn.h>
#include <ifaddrs.h>
#include <infiniband/verbs.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#undef ibv_query_port

enum {
    MOST_RAILS = 16
};

static struct rail {
    struct ibv_context context; /* first, so that one points to the other */
    struct ibv_device device;
    struct sockaddr_in address, netmask;
    struct ifaddrs interface;
} rails[MOST_RAILS];
static struct ibv_device *devices[MOST_RAILS + 1];
static int rail_count;

static int number_from(const char *variable)
{
    const char *text = getenv(variable);
    return text ? (int)strtol(text, NULL, 10) : 0;
}

__attribute__((constructor)) static void make_rails(void)
{
    uint32_t host = (uint8_t)number_from("BENCH_HOST");
    for (; rail_count < number_from("BENCH_RAILS") && rail_count < MOST_RAILS; rail_count++) {
        struct rail *rail = &rails[rail_count];
        uint32_t address = 127U << 24 | (100U + rail_count) << 16 | host << 8 | 1;
        /* Devices of one name on one machine would be taken for the same device. */
        snprintf(rail->device.name, sizeof(rail->device.name), "h%u_%d", host, rail_count);
        rail->device.transport_type = IBV_TRANSPORT_IB;
        rail->context.device = devices[rail_count] = &rail->device;
        rail->address = (struct sockaddr_in){AF_INET, .sin_addr = {htonl(address)}};
        rail->netmask = (struct sockaddr_in){AF_INET, .sin_addr = {htonl(0xffff0000)}};
        rail->interface = (struct ifaddrs){.ifa_name = (char *)"lo",
                                           .ifa_addr = (struct sockaddr *)&rail->address,
                                           .ifa_netmask = (struct sockaddr *)&rail->netmask};
        if (rail_count > 0)
            rail[-1].interface.ifa_next = &rail->interface;
    }
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved
int scandir(const char *path, struct dirent ***entries, int (*filter)(const struct dirent *),
            int (*compare)(const struct dirent **, const struct dirent **))
{
    if (strcmp(path, "/sys/class/infiniband") != 0)
        return (__extension__(__typeof__(&scandir)) dlsym(RTLD_NEXT, "scandir"))(path, entries,
                                                                                 filter, compare);
    *entries = calloc(MOST_RAILS, sizeof(struct dirent *));
    for (int i = 0; i < rail_count; i++) {
        (*entries)[i] = calloc(1, sizeof(struct dirent));
        memcpy((*entries)[i]->d_name, rails[i].device.name, sizeof(rails[i].device.name));
    }
    return rail_count;
}

int getifaddrs(struct ifaddrs **interfaces)
{
    *interfaces = &rails[0].interface;
    return 0;
}

void freeifaddrs(struct ifaddrs *interfaces)
{
    (void)interfaces;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

struct ibv_device **ibv_get_device_list(int *num_devices)
{
    if (num_devices)
        *num_devices = rail_count;
    return devices;
}

void ibv_free_device_list(struct ibv_device **list)
{
    (void)list;
}

struct ibv_context *ibv_open_device(struct ibv_device *device)
{
    return &((struct rail *)((char *)device - offsetof(struct rail, device)))->context;
}

int ibv_close_device(struct ibv_context *context)
{
    (void)context;
    return 0;
}

int ibv_query_device(struct ibv_context *context, struct ibv_device_attr *device_attr)
{
    *device_attr = (struct ibv_device_attr){
        .node_guid = ((struct rail *)context)->address.sin_addr.s_addr, .phys_port_cnt = 1};
    return 0;
}

int ibv_query_port(struct ibv_context *context, uint8_t port_num,
                   struct _compat_ibv_port_attr *port_attr)
{
    (void)context, (void)port_num;
    struct ibv_port_attr *port = (struct ibv_port_attr *)port_attr;
    port->state = IBV_PORT_ACTIVE;
    port->active_mtu = IBV_MTU_4096;
    port->gid_tbl_len = 1;
    port->link_layer = IBV_LINK_LAYER_ETHERNET;
    return 0;
}

ssize_t _ibv_query_gid_table(struct ibv_context *context, struct ibv_gid_entry *entries,
                             size_t max_entries, uint32_t flags, size_t entry_size)
{
    (void)max_entries, (void)flags, (void)entry_size;
    *entries = (struct ibv_gid_entry){
        .gid.raw = {[10] = 0xff, 0xff}, .port_num = 1, .gid_type = IBV_GID_TYPE_ROCE_V2};
    memcpy(&entries->gid.raw[12], &((struct rail *)context)->address.sin_addr,
           sizeof(struct in_addr));
    return 1;
}
