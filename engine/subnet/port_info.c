#include "subnet/port_info.h"

#include <sys/param.h>

enum {
    HAS_EXTENDED_SPEEDS = 0x4000,
    HAS_SECOND_MASK = 0x8000,
    HAS_SECOND_EXTENDED_SPEEDS = 0x800, /* in the second mask */
    /* The byte with the second extended speeds, which the headers of older libraries lack. */
    SECOND_SPEEDS_AT = 56,
    XDR_BIT = 1,
    FDR10_BIT = 1,
    EXTENDED_SPEEDS_DISABLED = 30
};

/* Where PortInfo has one of a port's three modes. */
struct mode_fields {
    enum MAD_FIELDS width, speed, extended_speed, vendor_speed;
    int second_speed_shift;
};

static const struct mode_fields active = {IB_PORT_LINK_WIDTH_ACTIVE_F, IB_PORT_LINK_SPEED_ACTIVE_F,
                                          IB_PORT_LINK_SPEED_EXT_ACTIVE_F,
                                          IB_MLNX_EXT_PORT_LINK_SPEED_ACTIVE_F, 5},
                                supported = {IB_PORT_LINK_WIDTH_SUPPORTED_F,
                                             IB_PORT_LINK_SPEED_SUPPORTED_F,
                                             IB_PORT_LINK_SPEED_EXT_SUPPORTED_F,
                                             IB_MLNX_EXT_PORT_LINK_SPEED_SUPPORTED_F, 3},
                                enabled = {IB_PORT_LINK_WIDTH_ENABLED_F,
                                           IB_PORT_LINK_SPEED_ENABLED_F,
                                           IB_PORT_LINK_SPEED_EXT_ENABLED_F,
                                           IB_MLNX_EXT_PORT_LINK_SPEED_ENABLED_F, 0};

/* The highest of the values whose bits are set. */
static int best_of(int mask, const int *values, size_t count)
{
    int best = 0;
    for (size_t bit = 0; bit < count; bit++)
        best = mask >> bit & 1 ? MAX(best, values[bit]) : best;
    return best;
}

static struct link_mode read_mode(const struct mad_library *library, const ibnd_port_t *port,
                                  const ibnd_port_t *first, const struct mode_fields *fields)
{
    static const int widths[] = {1, 4, 8, 12, 2}, speeds[] = {LANE_SDR, LANE_DDR, LANE_QDR},
                     extended_speeds[] = {LANE_FDR, LANE_EDR, LANE_HDR, LANE_NDR};
    int mask = first ? mad_field(library, first->info, IB_PORT_CAPMASK_F) : 0,
        second_mask =
            mask & HAS_SECOND_MASK ? mad_field(library, first->info, IB_PORT_CAPMASK2_F) : 0,
        extended = mad_field(library, port->info, fields->extended_speed),
        speed = best_of(mad_field(library, port->info, fields->speed), speeds, LENGTH(speeds));
    if (mad_field(library, port->ext_info, fields->vendor_speed) & FDR10_BIT)
        speed = LANE_FDR10;
    if (mask & HAS_EXTENDED_SPEEDS && extended != EXTENDED_SPEEDS_DISABLED)
        speed = MAX(speed, best_of(extended, extended_speeds, LENGTH(extended_speeds)));
    if (second_mask & HAS_SECOND_EXTENDED_SPEEDS &&
        port->info[SECOND_SPEEDS_AT] >> fields->second_speed_shift & XDR_BIT)
        speed = LANE_XDR;
    return (struct link_mode){
        best_of(mad_field(library, port->info, fields->width), widths, LENGTH(widths)),
        (enum lane_speed)speed};
}

void port_info_read(const struct mad_library *library, const ibnd_port_t *found,
                    const ibnd_port_t *first, struct subnet_port *port)
{
    int state = mad_field(library, found->info, IB_PORT_STATE_F);
    port->guid = found->guid;
    port->lid = found->base_lid <= LAST_UNICAST_LID ? found->base_lid : 0;
    port->state = state <= LINK_ACTIVE ? (enum link_state)state : LINK_STATE_UNKNOWN;
    if (port->state <= LINK_DOWN)
        return;
    port->mode = read_mode(library, found, first, &active);
    port->supported = read_mode(library, found, first, &supported);
    port->enabled = link_modes_common(read_mode(library, found, first, &enabled), port->supported);
}
