/* This host's InfiniBand ports, as its umad devices have them. It needs no verbs device. */
#pragma once

#include "subnet/mad_library.h"

/* Queries go through it. */
struct local_port {
    const struct mad_library *library;
    char device[UMAD_CA_NAME_LEN];
    int number;
    uint64_t guid;
    struct ibmad_port *handle; /* NULL unless it is open */
};

struct local_ports {
    struct local_port *list; /* the caller frees it */
    size_t count;
};

/* Those that have a link. It fails if there is none. */
bool local_ports_find(struct local_ports *ports, const struct mad_library *library,
                      struct error *error);
bool local_port_open(struct local_port *port, struct error *error);
void local_port_close(struct local_port *port);
