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

struct question {
    struct nlmsghdr header;
    union {
        struct rtmsg route;
        struct ndmsg neighbour;
    };
    uint8_t attributes[2 * RTA_SPACE(sizeof(struct address))];
};

struct probe_plan {
    const struct address *peer;
    size_t address_size; /* the last so many bytes of a struct address */
    unsigned own_index;
    struct next_hop hop;
};

static const uint8_t *bytes_of(const struct probe_plan *probe_plan, const struct address *address)
{
    return address->bytes + sizeof(address->bytes) - probe_plan->address_size;
}

static void add_address(struct question *question, unsigned short type, const uint8_t *bytes,
                        size_t size)
{
    uint8_t *end = (uint8_t *)question + question->header.nlmsg_len;
    const struct rtattr attribute = {(unsigned short)RTA_LENGTH(size), type};
    memcpy(end, &attribute, sizeof(attribute));
    memcpy(end + RTA_LENGTH(0), bytes, size);
    question->header.nlmsg_len += (uint32_t)RTA_SPACE(size);
}

/* Both kinds of answer have a header of one size. */
static const struct rtattr *attribute_of(const struct nlmsghdr *answer, unsigned short type)
{
    _Static_assert(sizeof(struct rtmsg) == sizeof(struct ndmsg), "see above");
    size_t left = RTM_PAYLOAD(answer);
    for (const struct rtattr *each = RTM_RTA(NLMSG_DATA(answer)); RTA_OK(each, left);
         each = RTA_NEXT(each, left))
        if (each->rta_type == type)
            return each;
    return NULL;
}

/* The kernel has its answer ready when a call returns, so this never waits. */
static void ask(const struct question *question, struct probe_plan *probe_plan,
                void (*take)(struct probe_plan *, const struct nlmsghdr *))
{
    int fd = socket(AF_NETLINK, SOCK_RAW | SOCK_NONBLOCK | SOCK_CLOEXEC, NETLINK_ROUTE);
    if (fd < 0)
        return;
    _Alignas(struct nlmsghdr) uint8_t buffer[32 * 1024];
    send(fd, question, question->header.nlmsg_len, 0);
    for (ssize_t left; (left = recv(fd, buffer, sizeof(buffer), 0)) > 0;)
        for (const struct nlmsghdr *answer = (struct nlmsghdr *)buffer; NLMSG_OK(answer, left);
             answer = NLMSG_NEXT(answer, left))
            if (answer->nlmsg_type >= NLMSG_MIN_TYPE)
                take(probe_plan, answer);
    close(fd);
}

static void take_route(struct probe_plan *probe_plan, const struct nlmsghdr *answer)
{
    const struct rtmsg *route = NLMSG_DATA(answer);
    const struct rtattr *exit = attribute_of(answer, RTA_OIF);
    if (route->rtm_type != RTN_UNICAST || !exit)
        return;
    probe_plan->hop.is_gateway = attribute_of(answer, RTA_GATEWAY) != NULL;
    unsigned index = *(const unsigned *)RTA_DATA(exit);
    if (index != probe_plan->own_index)
        if_indextoname(index, probe_plan->hop.other_interface);
}

static void take_neighbour(struct probe_plan *probe_plan, const struct nlmsghdr *answer)
{
    const struct ndmsg *entry = NLMSG_DATA(answer);
    const struct rtattr *address = attribute_of(answer, NDA_DST),
                        *hardware = attribute_of(answer, NDA_LLADDR);
    if (!address || !hardware || (unsigned)entry->ndm_ifindex != probe_plan->own_index ||
        RTA_PAYLOAD(address) != probe_plan->address_size ||
        memcmp(RTA_DATA(address), bytes_of(probe_plan, probe_plan->peer),
               probe_plan->address_size) != 0)
        return;
    char *text = probe_plan->hop.hardware_address;
    for (size_t i = 0; i < MIN(RTA_PAYLOAD(hardware), sizeof(probe_plan->hop.hardware_address) / 3);
         i++)
        text += snprintf(text, 4, i ? ":%02x" : "%02x", ((const uint8_t *)RTA_DATA(hardware))[i]);
}

struct next_hop next_hop_find(const struct route *route, const struct address *peer)
{
    bool ipv4 = address_family(peer) == FAMILY_IPV4;
    struct probe_plan probe_plan = {peer, ipv4 ? 4 : 16,
                                    .own_index = if_nametoindex(route->interface)};
    if (!probe_plan.own_index)
        return probe_plan.hop;
    unsigned char family = ipv4 ? AF_INET : AF_INET6,
                  bits = (unsigned char)(8 * probe_plan.address_size);
    struct question question = {{NLMSG_LENGTH(sizeof(struct ndmsg)), RTM_GETNEIGH,
                                 .nlmsg_flags = NLM_F_REQUEST | NLM_F_DUMP},
                                .neighbour = {.ndm_family = family}};
    ask(&question, &probe_plan, take_neighbour);

    /* An interface in a VRF has routes that this question would not see. */
    char master[32];
    if (file_line(master, sizeof(master), SYSFS_NET "/%s/master/ifindex", route->interface))
        return probe_plan.hop;
    question = (struct question){
        {NLMSG_LENGTH(sizeof(struct rtmsg)), RTM_GETROUTE, .nlmsg_flags = NLM_F_REQUEST},
        .route = {.rtm_family = family, .rtm_dst_len = bits, .rtm_src_len = bits}};
    add_address(&question, RTA_DST, bytes_of(&probe_plan, peer), probe_plan.address_size);
    add_address(&question, RTA_SRC, bytes_of(&probe_plan, &route->address),
                probe_plan.address_size);
    ask(&question, &probe_plan, take_route);
    return probe_plan.hop;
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
