#include "diagnosis/route.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "diagnosis/endpoint.h"

enum {
    PARTITION = 0x7fff,
    UNUSABLE = -1
};

struct choice {
    const struct endpoint *ends;
    const struct params *params;
    struct route *routes;
    int64_t format; /* address_format, or the family of a group */
};

static bool choose_mtu(const struct choice *choice, struct text_list *warnings, struct error *error)
{
    const struct endpoint *ends = choice->ends,
                          *lesser = &ends[ends[1].port->mtu < ends[0].port->mtu];
    int64_t asked = choice->params->value[PARAM_MTU];
    if (asked > lesser->port->mtu)
        return FAIL_AS(error, CAUSE_MTU_MISMATCH,
                       "%s: mtu %" PRId64 " is more than the port's active MTU of %d",
                       endpoint_label(lesser).text, asked, lesser->port->mtu);
    if (ends[0].port->mtu != ends[1].port->mtu)
        text_list_add(warnings, "the active MTUs differ: %d on %s and %d on %s", ends[0].port->mtu,
                      endpoint_label(&ends[0]).text, ends[1].port->mtu,
                      endpoint_label(&ends[1]).text);
    choice->routes[0].mtu = choice->routes[1].mtu = asked == UNSET ? lesser->port->mtu : (int)asked;
    return true;
}

static bool family_is_wanted(const struct choice *choice, const struct address *address)
{
    int64_t format = choice->format;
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
    bool has[ENDS] = {has_wanted_address(choice, 0), has_wanted_address(choice, 1)};
    if (has[0] && has[1])
        return FAIL_AS(
            error, CAUSE_GID_MISMATCH,
            "%s (%s) and %s (%s) have no address family and RoCE version in common",
            endpoint_label(&ends[0]).text, address_show(&ends[0].port->addresses[0].address).text,
            endpoint_label(&ends[1]).text, address_show(&ends[1].port->addresses[0].address).text);

    bool client_lacks = has[0] || (!has[1] && ends[1].port->address_count == 0);
    const struct endpoint *lacking = &ends[client_lacks];
    int64_t format = choice->format;
    enum cause cause = CAUSE_NO_IP_ADDRESS;
    if (lacking->port->fabric != FABRIC_INFINIBAND && lacking->port->address_count == 0)
        cause = CAUSE_BAD_GID;
    else if (lacking->port->fabric != FABRIC_INFINIBAND && (has[0] || has[1]))
        cause = CAUSE_GID_MISMATCH;
    error_set(error, cause, "%s: the port has no %s address", endpoint_label(lacking).text,
              format == ADDRESS_IP     ? "IPv4"
              : format == ADDRESS_IPV6 ? "IPv6"
                                       : "IP");
    endpoint_explain_no_address(lacking, error);
    return false;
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

/* The GID that rdma_cm takes for the address. */
static void match_gid(const struct port *port, struct route *route)
{
    for (size_t i = 0; i < port->gid_count; i++)
        if (address_equal(&port->gids[i].address, &route->address) &&
            port->gids[i].type > route->gid.type)
            route->gid = port->gids[i];
}

/* The best RoCE version under which both ports have their addresses, or GID_IB. */
static enum gid_type shared_version(const struct endpoint ends[ENDS],
                                    const struct route routes[ENDS], struct gid gids[ENDS])
{
    for (enum gid_type type = GID_ROCE_V2; type > GID_IB; type--) {
        bool has[ENDS] = {false, false};
        for (int end = 0; end < ENDS; end++) {
            const struct port *port = ends[end].port;
            for (size_t i = 0; i < port->gid_count && !has[end]; i++) {
                gids[end] = port->gids[i];
                has[end] = gids[end].type == type &&
                           address_equal(&gids[end].address, &routes[end].address);
            }
        }
        if (has[0] && has[1])
            return type;
    }
    return GID_IB;
}

static bool check_versions(const struct choice *choice, struct error *error)
{
    const struct endpoint *ends = choice->ends;
    return ends[0].port->fabric != FABRIC_ROCE ||
           shared_version(ends, choice->routes, (struct gid[ENDS]){0}) != GID_IB ||
           FAIL_AS(error, CAUSE_GID_MISMATCH, "%s has only %s, and %s only %s",
                   endpoint_label(&ends[0]).text, gid_type_name(choice->routes[0].gid.type),
                   endpoint_label(&ends[1]).text, gid_type_name(choice->routes[1].gid.type));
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
    for (int side = 0; side < ENDS; side++) {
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
    for (int side = 0; side < ENDS; side++) {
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
                   "%s and %s are in different InfiniBand subnets, which needs rdma_cm",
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
        asked == UNSET ? "" : " ", asked == UNSET ? "" : param_format(PARAM_PKEY, asked).text);
}

/* Hosts without RDMA have only the addresses at which the controller reached them. */
static bool choose_dialled(const struct choice *choice, struct text_list *warnings,
                           struct error *error)
{
    const struct host *server = choice->ends[0].host, *client = choice->ends[1].host;
    bool one_machine = server == client || strcmp(server->boot_id, client->boot_id) == 0;
    for (int end = 0; end < ENDS; end++) {
        const struct host *host = choice->ends[end].host;
        choice->routes[end].address = host->dialled;
        if (address_family(&host->dialled) != address_family(&server->dialled) ||
            !family_is_wanted(choice, &host->dialled) ||
            (address_is_loopback(&host->dialled) && !one_machine))
            return FAIL_AS(error, CAUSE_NO_IP_ADDRESS,
                           "%s: an end has no RDMA port, so the agents' addresses must be used, "
                           "and %s is a loopback address or of the wrong family",
                           host->name, address_show(&host->dialled).text);
    }
    if (choice->ends[0].port || choice->ends[1].port)
        text_list_add(
            warnings,
            "an end has no RDMA port to use, so the traffic went between the agents' addresses");
    return true;
}

static bool choose_addressing(const struct choice *choice, enum setup setup, struct error *error)
{
    const struct endpoint *ends = choice->ends;
    enum fabric fabric = ends[0].port->fabric;
    if (fabric != FABRIC_OTHER && setup != SETUP_VERBS && choice->format != ADDRESS_GID) {
        if (!choose_addresses(choice, error))
            return false;
        for (int end = 0; end < ENDS; end++)
            match_gid(ends[end].port, &choice->routes[end]);
        /* rdma_cm takes the partition of the address's interface; there must at least be one. */
        return setup == SETUP_KERNEL ||
               (check_versions(choice, error) &&
                (fabric != FABRIC_INFINIBAND || choose_pkeys(choice, error)));
    }
    if (fabric == FABRIC_OTHER || fabric == FABRIC_IWARP)
        return FAIL_AS(error, CAUSE_UNSUPPORTED, "%s: the device %s", endpoint_label(&ends[0]).text,
                       fabric == FABRIC_OTHER ? "is not InfiniBand, RoCE or iWARP"
                                              : "connects only through rdma_cm, by IP address");
    if (fabric == FABRIC_INFINIBAND &&
        (choice->format == ADDRESS_IP || choice->format == ADDRESS_IPV6))
        return FAIL_AS(error, CAUSE_UNSUPPORTED, "%s: an InfiniBand GID is no IP address",
                       endpoint_label(&ends[0]).text);
    return choose_gids(choice, error) &&
           (setup != SETUP_VERBS || check_one_subnet(choice, error)) && choose_pkeys(choice, error);
}

/* A datagram that is too large would vanish without an error. */
static bool check_datagram(const struct choice *choice, const struct shape *shape,
                           struct error *error)
{
    const struct endpoint *ends = choice->ends,
                          *lesser = &ends[ends[1].port->mtu < ends[0].port->mtu];
    enum family family = address_family(&choice->routes[0].address);
    int64_t size = choice->params->value[PARAM_SIZE];
    int limit = lesser->port->mtu - shape_datagram_overhead(shape, family);
    if (lesser->port->fabric == FABRIC_IWARP)
        return FAIL_AS(error, CAUSE_UNSUPPORTED, "%s: iWARP has no datagrams",
                       endpoint_label(lesser).text);
    if (size > limit)
        return FAIL_AS(
            error, CAUSE_MTU_MISMATCH,
            "%s: at the port's active MTU of %d, a datagram holds %d bytes at most, not %" PRId64,
            endpoint_label(lesser).text, lesser->port->mtu, limit, size);
    if (shape->setup == SETUP_RSOCKET && size > shape_socket_limit(shape, family))
        return FAIL_AS(error, CAUSE_UNSUPPORTED,
                       "over %s, librdmacm's datagrams hold %" PRId64
                       " bytes at most, not %" PRId64,
                       family_name(family), shape_socket_limit(shape, family), size);
    return true;
}

/* A multicast group is joined from an address of the group's family. An unmapped group on
 * InfiniBand is a GID, which has no family. */
static int64_t format_of(const struct params *params, const struct port *port)
{
    if (params->value[PARAM_GROUP] == UNSET ||
        (params->value[PARAM_UNMAPPED] > 0 && port->fabric == FABRIC_INFINIBAND))
        return params->value[PARAM_ADDRESS_FORMAT];
    return address_family(&params->group) == FAMILY_IPV4 ? ADDRESS_IP : ADDRESS_IPV6;
}

bool route_choose(const struct endpoint ends[ENDS], const struct params *params,
                  const struct shape *shape, struct route routes[ENDS], struct text_list *warnings,
                  struct error *error)
{
    struct choice choice = {ends, params, routes, params->value[PARAM_ADDRESS_FORMAT]};
    bool kernel = shape->setup == SETUP_KERNEL;
    routes[0] = routes[1] = (struct route){0};
    if (kernel && (endpoint_lacks_rdma(&ends[0]) || endpoint_lacks_rdma(&ends[1])))
        return choose_dialled(&choice, warnings, error);

    for (int end = 0; end < ENDS; end++) {
        routes[end].port = ends[end].port->number;
        snprintf(routes[end].device, sizeof(routes[end].device), "%s", ends[end].port->device);
    }
    enum fabric fabric = ends[0].port->fabric;
    if (fabric != ends[1].port->fabric)
        return FAIL_AS(error, CAUSE_UNREACHABLE, "%s is %s, and %s is %s",
                       endpoint_label(&ends[0]).text, fabric_name(fabric),
                       endpoint_label(&ends[1]).text, fabric_name(ends[1].port->fabric));
    choice.format = format_of(params, ends[0].port);
    if (!choose_mtu(&choice, warnings, error) || !choose_addressing(&choice, shape->setup, error))
        return false;
    for (int end = 0; end < ENDS; end++)
        for (size_t i = 0; i < ends[end].port->address_count; i++)
            if (address_equal(&ends[end].port->addresses[i].address, &routes[end].address))
                memcpy(routes[end].interface, ends[end].port->addresses[i].interface,
                       sizeof(routes[end].interface));
    return kernel || shape->transport != TRANSPORT_UD || check_datagram(&choice, shape, error);
}

bool route_by_verbs(const struct endpoint ends[ENDS], const struct params *params,
                    struct route routes[ENDS], struct error *error)
{
    struct gid gids[ENDS];
    if (ends[0].port->fabric != FABRIC_ROCE)
        return choose_addressing(&(struct choice){ends, params, routes, ADDRESS_AUTO}, SETUP_VERBS,
                                 error);
    if (routes[0].global)
        return true;
    if (shared_version(ends, routes, gids) == GID_IB)
        return FAIL(error, "the ports share no RoCE version");
    for (int end = 0; end < ENDS; end++) {
        routes[end].gid = gids[end];
        routes[end].global = true;
    }
    return true;
}
