#include "subnet/switch_queries.h"

#include <time.h>

#include "base/clock.h"

/* A switch has one small processor for all queries, the subnet manager's too. */
#define LEAST_GAP MILLISECOND

enum {
    MOST_UNANSWERED = 2, /* in a row; the node is then not asked again */
    ALL_PORTS = 0xff,
    /* In the first mask of ClassPortInfo, and in the second. */
    CAN_SUM_PORTS = 0x100,
    HAS_EXTENDED_ERRORS = 2
};

/* A node may answer one kind and not another. */
enum query_kind {
    ERRORS,
    SUMS,
    EXTENDED,
    ROUTES,
    QUERY_KINDS
};

struct asked_node {
    int64_t asked_at;
    int unanswered[QUERY_KINDS];
    int ports_asked;
    bool is_clean; /* the sums over all its ports are zero */
};

/* In the order of enum port_counter. */
static const struct {
    enum MAD_FIELDS classic, extended;
} fields[PORT_COUNTERS] = {
    {IB_PC_ERR_SYM_F, IB_PC_EXT_ERR_SYM_F},
    {IB_PC_LINK_RECOVERS_F, IB_PC_EXT_LINK_RECOVERS_F},
    {IB_PC_LINK_DOWNED_F, IB_PC_EXT_LINK_DOWNED_F},
    {IB_PC_ERR_RCV_F, IB_PC_EXT_ERR_RCV_F},
    {IB_PC_ERR_PHYSRCV_F, IB_PC_EXT_ERR_PHYSRCV_F},
    {IB_PC_ERR_SWITCH_REL_F, IB_PC_EXT_ERR_SWITCH_REL_F},
    {IB_PC_XMT_DISCARDS_F, IB_PC_EXT_XMT_DISCARDS_F},
    {IB_PC_ERR_XMTCONSTR_F, IB_PC_EXT_ERR_XMTCONSTR_F},
    {IB_PC_ERR_RCVCONSTR_F, IB_PC_EXT_ERR_RCVCONSTR_F},
    {IB_PC_ERR_LOCALINTEG_F, IB_PC_EXT_ERR_LOCALINTEG_F},
    {IB_PC_ERR_EXCESS_OVR_F, IB_PC_EXT_ERR_EXCESS_OVR_F},
    {IB_PC_VL15_DROPPED_F, IB_PC_EXT_VL15_DROPPED_F},
};

void switch_queries_init(struct switch_queries *queries, const struct local_port *from,
                         int64_t ends_at)
{
    *queries = (struct switch_queries){from, ends_at,
                                       xcalloc(LAST_UNICAST_LID + 1, sizeof(struct asked_node))};
}

void switch_queries_clear(struct switch_queries *queries)
{
    free(queries->nodes);
}

/* `modifier` is a port's number, or a block's. */
static bool ask(struct switch_queries *queries, int lid, unsigned attribute, int modifier,
                enum query_kind kind, uint8_t *answer)
{
    const struct local_port *from = queries->from;
    struct asked_node *node = &queries->nodes[lid];
    if (!lid || node->unanswered[kind] >= MOST_UNANSWERED || clock_now() >= queries->ends_at)
        return false;
    int64_t early = node->asked_at + LEAST_GAP - clock_now();
    if (early > 0)
        nanosleep(&(struct timespec){.tv_nsec = early}, NULL);
    node->asked_at = clock_now();
    ib_portid_t to = {.lid = lid};
    bool is_answered =
        kind == ROUTES
            ? from->library->smp_query_via(answer, &to, attribute, (unsigned)modifier, 0,
                                           from->handle)
            : from->library->pma_query_via(answer, &to, modifier, 0, attribute, from->handle);
    node->unanswered[kind] = is_answered ? 0 : node->unanswered[kind] + 1;
    return is_answered;
}

static int64_t read_wide(const struct switch_queries *queries, const uint8_t *answer,
                         enum MAD_FIELDS field)
{
    return (int64_t)(mad_field64(queries->from->library, answer, field) & INT64_MAX);
}

static struct port_counters read_errors(struct switch_queries *queries, int lid, int port)
{
    uint8_t answer[IB_MAD_SIZE] = {0};
    struct port_counters counters = {
        .was_read = ask(queries, lid, IB_GSI_PORT_COUNTERS, port, ERRORS, answer)};
    for (enum port_counter each = 0; each < PORT_COUNTERS && counters.was_read; each++)
        counters.values[each] = mad_field(queries->from->library, answer, fields[each].classic);
    return counters;
}

/* A node that is asked for a second port is a switch, and one query may tell of all its ports. */
static bool is_clean(struct switch_queries *queries, int lid, int port)
{
    struct asked_node *node = &queries->nodes[lid];
    uint8_t answer[IB_MAD_SIZE] = {0};
    if (++node->ports_asked != 2 || !ask(queries, lid, CLASS_PORT_INFO, port, SUMS, answer) ||
        !(mad_field(queries->from->library, answer, IB_CPI_CAPMASK_F) & CAN_SUM_PORTS))
        return node->is_clean;
    struct port_counters sums = read_errors(queries, lid, ALL_PORTS);
    node->is_clean = sums.was_read;
    for (enum port_counter each = 0; each < PORT_COUNTERS; each++)
        node->is_clean &= !sums.values[each];
    return node->is_clean;
}

struct port_counters switch_queries_counters(struct switch_queries *queries, int lid, int port,
                                             bool wants_sent)
{
    const struct mad_library *library = queries->from->library;
    uint8_t answer[IB_MAD_SIZE] = {0};
    struct port_counters counters = is_clean(queries, lid, port)
                                        ? (struct port_counters){.was_read = true}
                                        : read_errors(queries, lid, port);
    bool is_stuck = false;
    for (enum port_counter each = 0; each < PORT_COUNTERS; each++)
        is_stuck |= port_counter_is_stuck(&counters, each);
    /* A newer node goes on counting in 64 bits. */
    bool has_wider = is_stuck && ask(queries, lid, CLASS_PORT_INFO, port, EXTENDED, answer) &&
                     mad_field(library, answer, IB_CPI_CAPMASK2_F) & HAS_EXTENDED_ERRORS;
    if (!counters.was_read || !(has_wider || wants_sent) ||
        !ask(queries, lid, IB_GSI_PORT_COUNTERS_EXT, port, EXTENDED, answer))
        return counters;
    counters.has_sent = wants_sent;
    counters.sent = wants_sent ? read_wide(queries, answer, IB_PC_EXT_XMT_BYTES_F) : 0;
    counters.are_extended = has_wider;
    for (enum port_counter each = 0; each < PORT_COUNTERS && has_wider; each++)
        counters.values[each] = read_wide(queries, answer, fields[each].extended);
    return counters;
}

bool switch_queries_routes(struct switch_queries *queries, int lid, int block,
                           uint8_t routes[LIDS_PER_BLOCK])
{
    return block >= 0 && block <= LAST_UNICAST_LID / LIDS_PER_BLOCK &&
           ask(queries, lid, IB_ATTR_LINEARFORWTBL, block, ROUTES, routes);
}
