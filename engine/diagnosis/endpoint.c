#include "diagnosis/endpoint.h"

#include <string.h>

bool endpoint_check(const struct endpoint *endpoint, struct error *error)
{
    const struct host *host = endpoint->host;
    const struct port *port = endpoint->port;
    if (endpoint_is_alive(endpoint))
        return true;
    if (!host_is_reached(host) || (!port && host->cause))
        return FAIL_AS(error, host->cause, "%s: %s", host->name, host->message);
    if (!port)
        return FAIL_AS(
            error, CAUSE_NO_DEVICE,
            "%s: it has no port that corresponds to the other hosts' by subnet or by device name",
            host->name);

    if (port->cause)
        return FAIL_AS(error, port->cause, "%s: %s", endpoint_label(endpoint).text, port->message);

    bool trained = strcmp(port->state, "init") == 0 && strcmp(port->physical_state, "link-up") == 0;
    if (port->fabric == FABRIC_INFINIBAND && trained && port->sm_lid == 0)
        return FAIL_AS(error, CAUSE_NO_SUBNET_MANAGER,
                       "%s: the link is up, but no subnet manager has configured the port",
                       endpoint_label(endpoint).text);
    return FAIL_AS(error, CAUSE_PORT_DOWN, "%s: the port is %s (physical state %s)",
                   endpoint_label(endpoint).text, port->state, port->physical_state);
}

bool endpoint_lacks_rdma(const struct endpoint *endpoint)
{
    return host_is_reached(endpoint->host) &&
           (endpoint->port ? endpoint->port->fabric == FABRIC_OTHER
                           : endpoint->host->port_count == 0);
}
