#include "subnet/local_ports.h"

#include <endian.h>
#include <string.h>

enum {
    MOST_DEVICES = 256,
    PHYSICAL_LINK_UP = 5
};

bool local_ports_find(struct local_ports *ports, const struct mad_library *library,
                      struct error *error)
{
    char names[MOST_DEVICES][UMAD_CA_NAME_LEN];
    *ports = (struct local_ports){0};
    int count = library->umad_init() == 0 ? library->umad_get_cas_names(names, MOST_DEVICES) : 0;
    for (int i = 0; i < count; i++) {
        umad_ca_t device;
        if (library->umad_get_ca(names[i], &device) != 0)
            continue;
        for (int number = 0; number <= device.numports && number < UMAD_CA_MAX_PORTS; number++) {
            const umad_port_t *own = device.ports[number];
            if (!own || own->phys_state != PHYSICAL_LINK_UP ||
                strcmp(own->link_layer, "Ethernet") == 0)
                continue;
            struct local_port *port = APPEND(ports->list, ports->count);
            *port = (struct local_port){library, .number = number, .guid = be64toh(own->port_guid)};
            memcpy(port->device, names[i], sizeof(port->device));
        }
        library->umad_release_ca(&device);
    }
    if (ports->count)
        return true;
    error_set(error, CAUSE_NO_DEVICE, "no InfiniBand port has a link");
    error_advise(error, "Ask from a host of the subnet, with its adapter's driver loaded.");
    return false;
}

bool local_port_open(struct local_port *port, struct error *error)
{
    int classes[] = {IB_SMI_CLASS, IB_SMI_DIRECT_CLASS, IB_PERFORMANCE_CLASS};
    port->handle =
        port->library->mad_rpc_open_port(port->device, port->number, classes, LENGTH(classes));
    if (!port->handle) {
        error_set(error, CAUSE_NO_PERMISSION, "the umad device of %s:%d cannot be opened",
                  port->device, port->number);
        error_advise(error, "On one host of each subnet, load the module ib_umad, and let the user "
                            "read and write /dev/infiniband/umad*. A virtual function cannot ask.");
        return false;
    }
    port->library->mad_rpc_set_timeout(port->handle, MAD_TIMEOUT_MS);
    port->library->mad_rpc_set_retries(port->handle, MAD_TRIES);
    return true;
}

void local_port_close(struct local_port *port)
{
    if (port->handle)
        port->library->mad_rpc_close_port(port->handle);
    port->handle = NULL;
}
