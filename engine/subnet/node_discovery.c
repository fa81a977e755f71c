#include "subnet/node_discovery.h"

#include <string.h>

#include "base/key_index.h"
#include "subnet/port_info.h"

enum {
    /* As ibnetdiscover has it. A switch drops the queries that it has no room for. */
    QUERIES_IN_FLIGHT = 2,
    MOST_SILENT_PORTS = 16 /* each takes all the tries of a query */
};

static struct subnet_node node_of(const struct mad_library *library, const uint8_t *info,
                                  const char *description)
{
    struct subnet_node node = {(enum node_type)mad_field(library, info, IB_NODE_TYPE_F),
                               mad_field64(library, info, IB_NODE_GUID_F),
                               (uint32_t)mad_field(library, info, IB_NODE_VENDORID_F),
                               (uint32_t)mad_field(library, info, IB_NODE_DEVID_F),
                               .port_count = mad_field(library, info, IB_NODE_NPORTS_F)};
    snprintf(node.description, sizeof(node.description), "%.64s", description);
    return node;
}

/* A node's place in the subnet is its number in `places`. */
struct reading_ports {
    const struct mad_library *library;
    struct subnet *subnet;
    const struct key_index *places;
    const ibnd_port_t **first_ports; /* by node: a switch's port 0 */
};

static int place_of(const struct reading_ports *reading, const ibnd_port_t *port)
{
    return subnet_find_port(reading->subnet, key_index_find(reading->places, &port->node->guid),
                            port->portnum);
}

static void note_first_port(ibnd_port_t *port, void *context)
{
    struct reading_ports *reading = context;
    if (!port->portnum)
        reading->first_ports[key_index_find(reading->places, &port->node->guid)] = port;
}

/* A far end that did not tell its state has its GUID all the same. */
static void add_port(ibnd_port_t *port, void *context)
{
    struct reading_ports *reading = context;
    const ibnd_port_t *far = port->remoteport;
    int place = place_of(reading, port), peer = far && far != port && far->remoteport == port
                                                    ? place_of(reading, far)
                                                    : NO_SUBNET_PORT;
    if (place == NO_SUBNET_PORT)
        return;
    struct subnet_port *own = &reading->subnet->ports[place];
    port_info_read(reading->library, port,
                   port->node->type == IB_NODE_SWITCH ? reading->first_ports[own->node] : port,
                   own);
    if (peer == NO_SUBNET_PORT)
        return;
    subnet_add_cable(reading->subnet, place, peer);
    reading->subnet->ports[peer].guid = far->guid;
}

/* The members of a node that follow its description moved in rdma-core 43, and the library kept its
 * name. So none of them is read, not even its list of ports. */
static void add_nodes(const struct mad_library *library, ibnd_fabric_t *fabric,
                      struct subnet *subnet, struct key_index *places)
{
    for (const ibnd_node_t *found = fabric->nodes; found; found = found->next) {
        struct subnet_node node = node_of(library, found->info, found->nodedesc);
        key_index_add(places, &found->guid);
        subnet_add_node(subnet, &node);
    }
    struct reading_ports reading = {
        library, subnet, places,
        (const ibnd_port_t **)xcalloc(subnet->node_count, sizeof(ibnd_port_t *))};
    library->ibnd_iter_ports(fabric, note_first_port, &reading);
    library->ibnd_iter_ports(fabric, add_port, &reading);
    free((void *)reading.first_ports);
}

/* False if the node behind that port of the switch does not answer. */
static bool add_far_end(const struct local_port *from, const ibnd_node_t *near, int place,
                        struct subnet *subnet)
{
    const struct mad_library *library = from->library;
    uint8_t info[IB_SMP_DATA_SIZE] = {0};
    char description[IB_SMP_DATA_SIZE + 1] = "";
    ib_portid_t way = near->path_portid;
    if (way.drpath.cnt + 1 >= IB_SUBNET_PATH_HOPS_MAX)
        return false;
    way.drpath.p[++way.drpath.cnt] = (uint8_t)subnet->ports[place].number;
    if (!library->smp_query_via(info, &way, IB_ATTR_NODE_INFO, 0, 0, from->handle))
        return false;
    library->smp_query_via(description, &way, IB_ATTR_NODE_DESC, 0, 0, from->handle);
    struct subnet_node node = node_of(library, info, description);
    int number = mad_field(library, info, IB_NODE_LOCAL_PORT_F);
    if (number < 1 || number > node.port_count)
        return false;
    int far = subnet_find_port(subnet, subnet_add_node(subnet, &node), number);
    subnet->ports[far].guid = mad_field64(library, info, IB_NODE_PORT_GUID_F);
    subnet->ports[far].state = subnet->ports[place].state;
    subnet_add_cable(subnet, place, far);
    return true;
}

/* The library takes two nodes with one GUID for one, and leaves the cable to the first without its
 * far end. So each such cable is asked once more. */
static void add_duplicates(const struct local_port *from, const ibnd_fabric_t *fabric,
                           struct subnet *subnet, const struct key_index *places)
{
    int silent = 0;
    for (const ibnd_node_t *found = fabric->nodes; found; found = found->next) {
        for (int number = 1; found->type == IB_NODE_SWITCH && number <= found->numports &&
                             silent < MOST_SILENT_PORTS;
             number++) {
            int place = subnet_find_port(subnet, key_index_find(places, &found->guid), number);
            if (subnet->ports[place].state > LINK_DOWN &&
                subnet->ports[place].peer == NO_SUBNET_PORT)
                silent += !add_far_end(from, found, place, subnet);
        }
    }
}

/* The library opens the port for itself, and ibsim serves one opening at a time. */
bool node_discovery_run(struct local_port *from, struct subnet *subnet, struct error *error)
{
    const struct mad_library *library = from->library;
    struct ibnd_config config = {QUERIES_IN_FLIGHT, .timeout_ms = MAD_TIMEOUT_MS,
                                 .retries = MAD_TRIES, .flags = IBND_CONFIG_MLX_EPI};
    struct key_index places = {.key_size = sizeof(uint64_t)};
    *subnet = (struct subnet){0};
    local_port_close(from);
    ibnd_fabric_t *fabric =
        library->ibnd_discover_fabric((char *)from->device, from->number, NULL, &config);
    if (fabric) {
        add_nodes(library, fabric, subnet, &places);
        if (local_port_open(from, error))
            add_duplicates(from, fabric, subnet, &places);
        library->ibnd_destroy_fabric(fabric);
    }
    key_index_clear(&places);
    if (subnet->node_count > 1)
        return true;
    error_set(error, CAUSE_NO_PERMISSION, "nothing answers the subnet queries of %s:%d",
              from->device, from->number);
    error_advise(error,
                 "Clouds block these queries, and so does an M_Key. Ask from a host that may, "
                 "or use the saved output of ibnetdiscover.");
    return false;
}
