#include "rdma/next_hop.h"

#include <dirent.h>
#include <linux/neighbour.h>
#include <linux/rtnetlink.h>
#include <net/if.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/file.h"
#include "rdma/device.h"

struct netlink_request {
    struct nlmsghdr header;
    union {
        struct rtmsg route;
        struct ndmsg neighbour;
    };
    uint8_t attributes[2 * RTA_SPACE(sizeof(struct address))];
};

struct lookup {
    const struct address *peer;
    size_t address_size; /* the last so many bytes of a struct address */
    unsigned own_index;
    struct next_hop hop;
};

static const uint8_t *bytes_of(const struct lookup *lookup, const struct address *address)
{
    return address->bytes + sizeof(address->bytes) - lookup->address_size;
}

static void add_address(struct netlink_request *request, unsigned short type, const uint8_t *bytes,
                        size_t size)
{
    uint8_t *end = (uint8_t *)request + request->header.nlmsg_len;
    const struct rtattr attribute = {(unsigned short)RTA_LENGTH(size), type};
    memcpy(end, &attribute, sizeof(attribute));
    memcpy(end + RTA_LENGTH(0), bytes, size);
    request->header.nlmsg_len += (uint32_t)RTA_SPACE(size);
}

/* A route's and a neighbour's reply have headers of the same size, so this reads both. */
static const struct rtattr *attribute_of(const struct nlmsghdr *reply, unsigned short type)
{
    _Static_assert(sizeof(struct rtmsg) == sizeof(struct ndmsg), "see above");
    size_t left = RTM_PAYLOAD(reply);
    for (const struct rtattr *each = RTM_RTA(NLMSG_DATA(reply)); RTA_OK(each, left);
         each = RTA_NEXT(each, left))
        if (each->rta_type == type)
            return each;
    return NULL;
}

/* The kernel has its reply ready when send() returns, so this never waits. */
static void query_netlink(const struct netlink_request *request, struct lookup *lookup,
                          void (*take)(struct lookup *, const struct nlmsghdr *))
{
    int fd = socket(AF_NETLINK, SOCK_RAW | SOCK_NONBLOCK | SOCK_CLOEXEC, NETLINK_ROUTE);
    if (fd < 0)
        return;
    _Alignas(struct nlmsghdr) uint8_t buffer[32 * 1024];
    send(fd, request, request->header.nlmsg_len, 0);
    for (ssize_t left; (left = recv(fd, buffer, sizeof(buffer), 0)) > 0;)
        for (const struct nlmsghdr *reply = (struct nlmsghdr *)buffer; NLMSG_OK(reply, left);
             reply = NLMSG_NEXT(reply, left))
            if (reply->nlmsg_type >= NLMSG_MIN_TYPE)
                take(lookup, reply);
    close(fd);
}

static void take_route(struct lookup *lookup, const struct nlmsghdr *reply)
{
    const struct rtmsg *route = NLMSG_DATA(reply);
    const struct rtattr *exit = attribute_of(reply, RTA_OIF);
    if (route->rtm_type != RTN_UNICAST || !exit)
        return;
    lookup->hop.is_gateway = attribute_of(reply, RTA_GATEWAY) != NULL;
    unsigned index = *(const unsigned *)RTA_DATA(exit);
    if (index != lookup->own_index)
        if_indextoname(index, lookup->hop.other_interface);
}

static void take_neighbour(struct lookup *lookup, const struct nlmsghdr *reply)
{
    const struct ndmsg *entry = NLMSG_DATA(reply);
    const struct rtattr *address = attribute_of(reply, NDA_DST),
                        *hardware = attribute_of(reply, NDA_LLADDR);
    if (!address || !hardware || (unsigned)entry->ndm_ifindex != lookup->own_index ||
        RTA_PAYLOAD(address) != lookup->address_size ||
        memcmp(RTA_DATA(address), bytes_of(lookup, lookup->peer), lookup->address_size) != 0)
        return;
    char *text = lookup->hop.hardware_address;
    for (size_t i = 0; i < MIN(RTA_PAYLOAD(hardware), sizeof(lookup->hop.hardware_address) / 3);
         i++)
        text += snprintf(text, 4, i ? ":%02x" : "%02x", ((const uint8_t *)RTA_DATA(hardware))[i]);
}

struct next_hop next_hop_find(const struct route *route, const struct address *peer)
{
    bool ipv4 = address_family(peer) == FAMILY_IPV4;
    struct lookup lookup = {peer, ipv4 ? 4 : 16, .own_index = if_nametoindex(route->interface)};
    if (!lookup.own_index)
        return lookup.hop;
    unsigned char family = ipv4 ? AF_INET : AF_INET6,
                  bits = (unsigned char)(8 * lookup.address_size);
    struct netlink_request request = {{NLMSG_LENGTH(sizeof(struct ndmsg)), RTM_GETNEIGH,
                                       .nlmsg_flags = NLM_F_REQUEST | NLM_F_DUMP},
                                      .neighbour = {.ndm_family = family}};
    query_netlink(&request, &lookup, take_neighbour);

    /* An interface in a VRF has routes that this request would not see. */
    char master[32];
    if (file_line(master, sizeof(master), SYSFS_NET "/%s/master/ifindex", route->interface))
        return lookup.hop;
    request = (struct netlink_request){
        {NLMSG_LENGTH(sizeof(struct rtmsg)), RTM_GETROUTE, .nlmsg_flags = NLM_F_REQUEST},
        .route = {.rtm_family = family, .rtm_dst_len = bits, .rtm_src_len = bits}};
    add_address(&request, RTA_DST, bytes_of(&lookup, peer), lookup.address_size);
    add_address(&request, RTA_SRC, bytes_of(&lookup, &route->address), lookup.address_size);
    query_netlink(&request, &lookup, take_route);
    return lookup.hop;
}

static bool has_address(const char *interface, const char *hardware_address)
{
    char own[64];
    return file_line(own, sizeof(own), SYSFS_NET "/%s/address", interface) &&
           strcmp(own, hardware_address) == 0;
}

struct interface_name next_hop_other_owner(const struct route *route, const char *hardware_address)
{
    struct interface_name owner = {""};
    /* A bond in balance-alb answers with any of its members' addresses. */
    char line[32];
    if (!*hardware_address || !*route->interface || has_address(route->interface, hardware_address))
        return owner;
    DIR *folder = opendir(SYSFS_NET);
    for (struct dirent *entry; folder && (entry = readdir(folder));)
        if (has_address(entry->d_name, hardware_address) &&
            !file_line(line, sizeof(line), SYSFS_NET "/%s/lower_%s/bonding_slave/state",
                       route->interface, entry->d_name))
            snprintf(owner.text, sizeof(owner.text), "%s", entry->d_name);
    if (folder)
        closedir(folder);
    return owner;
}
