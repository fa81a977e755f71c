#include "diagnosis/route.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/param.h>

enum {
    PARTITION = 0x7fff,
    FULL_MEMBER = 0x8000,
    UNUSABLE = -1
};

struct choice {
    const struct endpoint *ends;
    const struct params *params;
    struct route *routes;
};

static bool choose_mtu(const struct choice *choice, cJSON *warnings, struct error *error)
{
    const struct endpoint *ends = choice->ends,
                          *lesser = &ends[ends[1].port->mtu < ends[0].port->mtu];
    int64_t asked = choice->params->value[PARAM_MTU];
    if (asked > lesser->port->mtu)
        return FAIL_AS(error, CAUSE_MTU_MISMATCH,
                       "%s: mtu %" PRId64 " is more than the port's active MTU of %d",
                       endpoint_label(lesser).text, asked, lesser->port->mtu);
    if (ends[0].port->mtu != ends[1].port->mtu)
        json_push_text(warnings, "the active MTUs differ: %d on %s and %d on %s", ends[0].port->mtu,
                       endpoint_label(&ends[0]).text, ends[1].port->mtu,
                       endpoint_label(&ends[1]).text);
    choice->routes[0].mtu = choice->routes[1].mtu = asked == UNSET ? lesser->port->mtu : (int)asked;
    return true;
}

static bool family_is_wanted(const struct choice *choice, const struct address *address)
{
    int64_t format = choice->params->value[PARAM_ADDRESS_FORMAT];
    if (format != ADDRESS_IP && format != ADDRESS_IPV6)
        return true;
    return address_family(address) == (format == ADDRESS_IP ? FAMILY_IPV4 : FAMILY_IPV6);
}

static bool on_link(const struct port *port, const struct address *own, const struct address *other)
{
    for (size_t i = 0; i < port->address_count; i++) {
        struct address own_subnet = address_subnet(own, port->addresses[i].prefix);
        struct address other_subnet = address_subnet(other, port->addresses[i].prefix);
        if (address_equal(&port->addresses[i].address, own) &&
            address_equal(&own_subnet, &other_subnet))
            return true;
    }
    return false;
}

/* Higher is better: IPv4 before IPv6, and within each, a shared subnet first. */
static int rate_addresses(const struct choice *choice, const struct address *server,
                          const struct address *client)
{
    enum family family = address_family(server);
    if (family != address_family(client) || !family_is_wanted(choice, server))
        return UNUSABLE;
    /* Link-local GIDs always match, and would hide a port that has lost its address. */
    if (family == FAMILY_LINK_LOCAL)
        return choice->ends[0].port->address_count || choice->ends[1].port->address_count ? UNUSABLE
                                                                                          : 0;
    return (family == FAMILY_IPV4 ? 3 : 1) + on_link(choice->ends[0].port, server, client);
}

static bool has_wanted_address(const struct choice *choice, int side)
{
    const struct port *port = choice->ends[side].port;
    for (size_t i = 0; i < port->address_count; i++)
        if (family_is_wanted(choice, &port->addresses[i].address))
            return true;
    return false;
}

/* InfiniBand may have no IP by design, and any fabric may lack one family on all its ports. An
 * Ethernet port that lacks what its partner has is set up wrongly. */
static bool explain_no_address(const struct choice *choice, struct error *error)
{
    const struct endpoint *ends = choice->ends;
    bool has[SIDES] = {has_wanted_address(choice, 0), has_wanted_address(choice, 1)};
    if (has[0] && has[1])
        return FAIL_AS(
            error, CAUSE_GID_MISMATCH,
            "%s (%s) and %s (%s) have no address family and RoCE version in common",
            endpoint_label(&ends[0]).text, address_show(&ends[0].port->addresses[0].address).text,
            endpoint_label(&ends[1]).text, address_show(&ends[1].port->addresses[0].address).text);

    bool client_lacks = has[0] || (!has[1] && ends[1].port->address_count == 0);
    const struct endpoint *lacking = &ends[client_lacks];
    int64_t format = choice->params->value[PARAM_ADDRESS_FORMAT];
    enum cause cause = CAUSE_NO_IP_ADDRESS;
    if (lacking->port->fabric != FABRIC_INFINIBAND && lacking->port->address_count == 0)
        cause = CAUSE_BAD_GID;
    else if (lacking->port->fabric != FABRIC_INFINIBAND && (has[0] || has[1]))
        cause = CAUSE_GID_MISMATCH;
    return FAIL_AS(error, cause, "%s: the port has no %s address", endpoint_label(lacking).text,
                   format == ADDRESS_IP     ? "IPv4"
                   : format == ADDRESS_IPV6 ? "IPv6"
                                            : "IP");
}

static bool choose_addresses(const struct choice *choice, struct error *error)
{
    const struct port *server = choice->ends[0].port, *client = choice->ends[1].port;
    int best = UNUSABLE;
    for (size_t i = 0; i < server->address_count; i++) {
        for (size_t j = 0; j < client->address_count; j++) {
            int rating = rate_addresses(choice, &server->addresses[i].address,
                                        &client->addresses[j].address);
            if (rating > best) {
                best = rating;
                choice->routes[0].address = server->addresses[i].address;
                choice->routes[1].address = client->addresses[j].address;
            }
        }
    }
    return best != UNUSABLE || explain_no_address(choice, error);
}

static bool choose_roce_gids(const struct choice *choice, struct error *error)
{
    const struct port *server = choice->ends[0].port, *client = choice->ends[1].port;
    int best = UNUSABLE;
    for (size_t i = 0; i < server->gid_count; i++) {
        for (size_t j = 0; j < client->gid_count; j++) {
            const struct gid *a = &server->gids[i], *b = &client->gids[j];
            int rating =
                a->type == b->type ? rate_addresses(choice, &a->address, &b->address) : UNUSABLE;
            if (rating != UNUSABLE && a->type == GID_ROCE_V2)
                rating += 8;
            if (rating > best) {
                best = rating;
                choice->routes[0].gid = *a;
                choice->routes[1].gid = *b;
            }
        }
    }
    return best != UNUSABLE || explain_no_address(choice, error);
}

static bool take_gids_at(const struct choice *choice, int64_t index, struct error *error)
{
    for (int side = 0; side < SIDES; side++) {
        const struct port *port = choice->ends[side].port;
        size_t i = 0;
        while (i < port->gid_count && port->gids[i].index != index)
            i++;
        if (i == port->gid_count)
            return FAIL_AS(error, CAUSE_BAD_GID, "%s: GID index %" PRId64 " is empty",
                           endpoint_label(&choice->ends[side]).text, index);
        choice->routes[side].gid = port->gids[i];
    }
    const struct gid *a = &choice->routes[0].gid, *b = &choice->routes[1].gid;
    if (a->type == b->type &&
        (a->type == GID_IB || address_family(&a->address) == address_family(&b->address)))
        return true;
    return FAIL_AS(error, CAUSE_GID_MISMATCH,
                   "GID index %" PRId64 " is %s %s on %s, but %s %s on %s", index,
                   gid_type_name(a->type), family_name(address_family(&a->address)),
                   endpoint_label(&choice->ends[0]).text, gid_type_name(b->type),
                   family_name(address_family(&b->address)), endpoint_label(&choice->ends[1]).text);
}

static bool choose_gids(const struct choice *choice, struct error *error)
{
    struct route *routes = choice->routes;
    int64_t index = choice->params->value[PARAM_GID_INDEX];
    bool roce = choice->ends[0].port->fabric == FABRIC_ROCE;
    if (!(roce && index == UNSET ? choose_roce_gids(choice, error)
                                 : take_gids_at(choice, MAX(index, 0), error)))
        return false;

    /* InfiniBand goes by LID, unless the GID or the header's class is needed. */
    bool global = roce || index != UNSET || params_traffic_class(choice->params) != UNSET;
    for (int side = 0; side < SIDES; side++) {
        routes[side].global = global;
        routes[side].address = routes[side].gid.address;
    }
    return true;
}

/* Across an InfiniBand router, the next hop's LID is known only to the subnet manager. */
static bool check_one_subnet(const struct choice *choice, struct error *error)
{
    struct address server = address_subnet(&choice->routes[0].gid.address, 64);
    struct address client = address_subnet(&choice->routes[1].gid.address, 64);
    return choice->routes[0].gid.type != GID_IB || address_equal(&server, &client) ||
           FAIL_AS(error, CAUSE_UNSUPPORTED,
                   "%s and %s are in different InfiniBand subnets, which takes rdma_cm",
                   endpoint_label(&choice->ends[0]).text, endpoint_label(&choice->ends[1]).text);
}

static bool choose_pkeys(const struct choice *choice, struct error *error)
{
    const struct port *server = choice->ends[0].port, *client = choice->ends[1].port;
    int64_t asked = choice->params->value[PARAM_PKEY];
    for (size_t i = 0; i < server->pkey_count; i++) {
        for (size_t j = 0; j < client->pkey_count; j++) {
            struct pkey a = server->pkeys[i], b = client->pkeys[j];
            if ((a.value ^ b.value) & PARTITION || !((a.value | b.value) & FULL_MEMBER) ||
                (asked != UNSET && (a.value ^ asked) & PARTITION))
                continue;
            choice->routes[0].pkey = a;
            choice->routes[1].pkey = b;
            return true;
        }
    }
    /* Tables that could not be read, as in some containers, prove nothing: index 0 is tried. */
    if (asked == UNSET && (server->pkey_count == 0 || client->pkey_count == 0))
        return true;
    return FAIL_AS(
        error, CAUSE_PKEY_MISMATCH, "%s and %s share no partition%s%s with a full member",
        endpoint_label(&choice->ends[0]).text, endpoint_label(&choice->ends[1]).text,
        asked == UNSET ? "" : " ", asked == UNSET ? "" : param_spell(PARAM_PKEY, asked).text);
}

bool route_choose(const struct endpoint ends[SIDES], const struct params *params, bool by_cm,
                  struct route routes[SIDES], cJSON *warnings, struct error *error)
{
    struct choice choice = {ends, params, routes};
    for (int side = 0; side < SIDES; side++) {
        routes[side] = (struct route){.port = ends[side].port->number};
        snprintf(routes[side].device, sizeof(routes[side].device), "%s", ends[side].port->device);
    }
    enum fabric fabric = ends[0].port->fabric;
    if (fabric != ends[1].port->fabric)
        return FAIL_AS(error, CAUSE_UNREACHABLE, "%s is %s, and %s is %s",
                       endpoint_label(&ends[0]).text, fabric_name(fabric),
                       endpoint_label(&ends[1]).text, fabric_name(ends[1].port->fabric));
    if (!choose_mtu(&choice, warnings, error))
        return false;

    int64_t format = params->value[PARAM_ADDRESS_FORMAT];
    if (fabric != FABRIC_OTHER && by_cm && format != ADDRESS_GID)
        return choose_addresses(&choice, error);
    if (fabric == FABRIC_OTHER || fabric == FABRIC_IWARP)
        return FAIL_AS(error, CAUSE_UNSUPPORTED, "%s: the device %s", endpoint_label(&ends[0]).text,
                       fabric == FABRIC_OTHER ? "has no reliable connections"
                                              : "connects only through rdma_cm, by IP address");
    if (fabric == FABRIC_INFINIBAND && (format == ADDRESS_IP || format == ADDRESS_IPV6))
        return FAIL_AS(error, CAUSE_UNSUPPORTED, "%s: an InfiniBand GID is no IP address",
                       endpoint_label(&ends[0]).text);
    return choose_gids(&choice, error) && (by_cm || check_one_subnet(&choice, error)) &&
           choose_pkeys(&choice, error);
}
