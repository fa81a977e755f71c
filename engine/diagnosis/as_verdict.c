#include "diagnosis/as_verdict.h"

#include <inttypes.h>
#include <string.h>

#include "diagnosis/endpoint.h"
#include "diagnosis/route.h"

static const struct port_address *find_address(const struct port *port,
                                               const struct address *address)
{
    for (size_t i = 0; i < port->address_count; i++)
        if (address_equal(&port->addresses[i].address, address))
            return &port->addresses[i];
    return NULL;
}

static const struct port *port_by_address(const struct host *host, const struct address *address,
                                          bool any)
{
    const struct port *found = any ? host->ports : NULL;
    int best = 0;
    for (const struct port *port = host->ports; port < host->ports + host->port_count; port++) {
        bool has = find_address(port, address) != NULL;
        for (size_t i = 0; i < port->gid_count; i++)
            has |= address_equal(&port->gids[i].address, address);
        int rating = has ? 3
                     : any && endpoint_is_alive(&(struct endpoint){host, port})
                         ? 1 + !!port->address_count
                         : 0;
        if (rating > best) {
            best = rating;
            found = port;
        }
    }
    return found;
}

static bool find_port(const struct host *host, const struct as_port_choice *choice,
                      enum setup setup, const struct port **found, struct error *error)
{
    if (setup != SETUP_VERBS) {
        bool any = address_is_wildcard(&choice->address) || address_is_loopback(&choice->address);
        *found = port_by_address(host, &choice->address, any && setup != SETUP_KERNEL);
        if (*found || setup == SETUP_KERNEL)
            return true;
        /* A port that cannot be used, or is down, does not tell its addresses. */
        if (host->port_count == 1 && !endpoint_check(&(struct endpoint){host, host->ports}, error))
            return false;
        error_set(error, CAUSE_WRONG_INTERFACE,
                  "%s: this side's address would be %s, which no RDMA port has", host->name,
                  address_show(&choice->address).text);
        error_advise(
            error,
            "Name the server by its address on the fabric; 'fabcheck doctor' lists this host's.");
        return false;
    }
    const char *device = choice->device ? choice->device : host->ports->device;
    for (const struct port *port = host->ports; port < host->ports + host->port_count; port++) {
        if (strcmp(port->device, device) == 0 && port->number == choice->device_port) {
            *found = port;
            return true;
        }
    }
    error_set(error, CAUSE_NO_DEVICE, "%s: there is no port %d of a device %s", host->name,
              choice->device_port, device);
    error_advise(error, "Choose one with -d and -i; 'fabcheck doctor' lists them.");
    return false;
}

bool as_choose_route(const struct host *host, const struct as_port_choice *choice,
                     const struct params *params, const struct shape *shape, struct endpoint *end,
                     struct route *route, struct error *error)
{
    *end = (struct endpoint){host, NULL};
    *route = (struct route){.address = choice->address};
    if (host->port_count == 0)
        return (shape->setup == SETUP_KERNEL && host_is_reached(host)) ||
               endpoint_check(end, error);
    if (!find_port(host, choice, shape->setup, &end->port, error) ||
        (end->port && !endpoint_check(end, error)))
        return false;
    if (!end->port)
        return true;

    /* The route from the port to itself, were that address its only one. */
    struct port narrowed = *end->port;
    if (find_address(&narrowed, &choice->address)) {
        narrowed.addresses = (struct port_address *)find_address(&narrowed, &choice->address);
        narrowed.address_count = 1;
    }
    /* The other side may be a full member where this one is not. */
    struct port other = narrowed;
    other.pkeys = xcalloc(other.pkey_count, sizeof(*other.pkeys));
    for (size_t i = 0; i < other.pkey_count; i++)
        other.pkeys[i] =
            (struct pkey){narrowed.pkeys[i].index, narrowed.pkeys[i].value | FULL_MEMBER};
    struct route routes[ENDS];
    struct text_list warnings = {0};
    bool ok = route_choose((struct endpoint[ENDS]){{host, &narrowed}, {host, &other}}, params,
                           shape, routes, &warnings, error);
    text_list_clear(&warnings);
    free(other.pkeys);
    *route = routes[0];
    return ok;
}

static bool is_open_ended(const struct evidence *evidence)
{
    return evidence->own_side == SIDE_SERVER && stock_client_decides(evidence->stock);
}

static bool counts_hold(const struct evidence *evidence, const struct side_report *own)
{
    const struct traffic_counts *counts = &own->outcome.counts;
    struct expected_counts expected =
        shape_expected_counts(&evidence->shape, evidence->params, evidence->own_side);
    int64_t total = evidence->stock->total,
            lost = reading_or(own->outcome.metrics.of[METRIC_LOST], 0);
    if (counts->connections != expected.connections ||
        (evidence->params->value[PARAM_VERIFY] == VERIFY_ALL &&
         counts->bytes_verified != counts->bytes_received))
        return false;
    if (is_open_ended(evidence))
        return counts->received > 0 && counts->received >= total - lost;
    /* The stock client starts a message on each connection that is free until it has had its total.
     */
    if (total)
        return counts->sent == total && counts->received >= total &&
               counts->received < total + expected.connections;
    return counts->sent == expected.sent && counts->received <= expected.received &&
           counts->received >= expected.received - lost;
}

bool as_check_proof(const struct evidence *evidence, struct error *error)
{
    const struct side_report *own = &evidence->sides[evidence->own_side];
    /* A later word of the worker, or of its session, may be that its port is down. */
    struct error problem = own->outcome.error.cause == CAUSE_PORT_DOWN ? own->outcome.error
                           : own->death.cause == CAUSE_PORT_DOWN       ? own->death
                                                                       : evidence->first;
    if (!problem.cause && !own->reported)
        error_set(&problem, CAUSE_WORKER_CRASHED, "the worker ended without a report");
    if (!problem.cause && evidence_count_at(evidence, evidence->own_side, COUNTS_LINK_DOWNS) > 0)
        error_set(&problem, CAUSE_PORT_DOWN, "the link went down during the case");
    if (!problem.cause && !counts_hold(evidence, own))
        error_set(&problem, CAUSE_PEER_MISMATCH,
                  "it sent %" PRId64 " messages and received %" PRId64 ", which is not the count",
                  own->outcome.counts.sent, own->outcome.counts.received);
    if ((problem.cause == CAUSE_UNKNOWN || problem.cause == CAUSE_TIMEOUT) && !*problem.advice)
        error_advise(
            &problem,
            "One side cannot tell whether the other has died or has other options, or the path "
            "has lost something. Read the other side's output; with fabcheck on both, "
            "'fabcheck run' finds the cause.");
    return !problem.cause || evidence_blame(evidence, evidence->failed_side, &problem, error);
}

void as_warn(const struct evidence *evidence, struct text_list *warnings)
{
    if (evidence->stock->protocol == STOCK_UDPONG && evidence->own_side == SIDE_CLIENT &&
        evidence->shape.one_way)
        text_list_add(
            warnings,
            "no byte was verified: the stock server only counts; with -T e it returns them");
    else if (evidence->params->value[PARAM_VERIFY] == VERIFY_OFF)
        text_list_add(warnings,
                      "no byte was verified: the stock program's payload has no set content");
    int64_t extra =
        evidence->sides[evidence->own_side].outcome.counts.received - evidence->stock->total;
    if (evidence->stock->protocol == STOCK_SRQ && extra > 0)
        text_list_add(warnings,
                      "the client sent %" PRId64
                      " more than the total, as it may; if it does not exit, its -n is higher",
                      extra);
    if (is_open_ended(evidence) && !evidence->stock->total)
        text_list_add(warnings,
                      "without -C, a client that %s cannot be told from one with a lower count",
                      evidence->stock->protocol == STOCK_RPING ? "ends early" : "loses datagrams");
}
