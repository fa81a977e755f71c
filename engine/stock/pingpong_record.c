#include "stock/pingpong_record.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"

/* The plain record has LID, QPN, PSN and GID. XRC's has LID, receiving QPN, sending QPN, PSN, SRQ
 * number and GID. */
#define GID "xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx"
static const char plain[] = "xxxx:xxxxxx:xxxxxx:" GID;
static const char extended[] = "xxxx:xxxxxx:xxxxxx:xxxxxx:xxxxxx:" GID;

enum {
    SIX_DIGITS = 0xffffff
};

static size_t record_size(enum stock_protocol protocol)
{
    return protocol == STOCK_XSRQ ? sizeof(extended) : sizeof(plain);
}

size_t records_size(enum stock_protocol protocol)
{
    return protocol == STOCK_SRQ ? LONGEST_RECORDS : record_size(protocol);
}

void records_write(enum stock_protocol protocol, const struct qp_addresses *addresses,
                   uint32_t first, bool global, char *text)
{
    struct address gid = global ? addresses->gid : (struct address){0};
    const struct qp_address filler = {.psn = addresses->qps->psn};
    const char *stop = text + records_size(protocol);
    for (uint32_t connection = first; text < stop; text++, connection++) {
        const struct qp_address *qp =
            connection < addresses->count ? &addresses->qps[connection] : &filler;
        text += sprintf(text, "%04x:%06x:", addresses->lid, qp->recv_qpn & SIX_DIGITS);
        if (protocol == STOCK_XSRQ)
            text += sprintf(text, "%06x:", qp->send_qpn & SIX_DIGITS);
        text += sprintf(text, "%06x:", qp->psn & SIX_DIGITS);
        if (protocol == STOCK_XSRQ)
            text += sprintf(text, "%06x:", addresses->srqn & SIX_DIGITS);
        for (size_t i = 0; i < sizeof(gid.bytes); i++)
            text += sprintf(text, "%02x", gid.bytes[i]);
    }
}

bool records_check_start(enum stock_protocol protocol, const char *text, size_t size,
                         struct error *error)
{
    const char *form = protocol == STOCK_XSRQ ? extended : plain;
    for (size_t i = 0; i < size; i++) {
        char wanted = form[i % record_size(protocol)];
        if (wanted == 'x' ? !isxdigit((unsigned char)text[i]) : text[i] != wanted)
            return FAIL_AS(
                error, CAUSE_PEER_MISMATCH,
                "what the other side sent over TCP is not this tool's address: byte %zu is 0x%02x",
                i + 1, (unsigned char)text[i]);
    }
    return true;
}

static uint32_t take_field(const char **text)
{
    char *end;
    uint32_t value = (uint32_t)strtoul(*text, &end, 16);
    *text = end + 1;
    return value;
}

/* A record whose QPN is 0 only fills up ibv_srq_pingpong's 256. */
static void read_record(enum stock_protocol protocol, const char *text,
                        struct qp_addresses *addresses)
{
    uint32_t lid = take_field(&text), recv_qpn = take_field(&text);
    if (recv_qpn == 0)
        return;
    struct qp_address *qp = &addresses->qps[addresses->count++];
    addresses->lid = (uint16_t)lid;
    qp->recv_qpn = recv_qpn;
    qp->send_qpn = protocol == STOCK_XSRQ ? take_field(&text) : recv_qpn;
    qp->psn = take_field(&text);
    if (protocol == STOCK_XSRQ)
        addresses->srqn = take_field(&text);
    for (size_t i = 0; i < sizeof(addresses->gid.bytes); i++)
        addresses->gid.bytes[i] =
            (uint8_t)strtoul((char[]){text[2 * i], text[2 * i + 1], '\0'}, NULL, 16);
}

static bool check_reach(struct address gid, const struct route *route, struct error *error)
{

    enum family own = address_family(&route->gid.address), theirs = address_family(&gid);
    if (route->global && address_is_empty(&gid)) {
        error_set(error, CAUSE_BAD_GID, "the other side tells no GID");
        error_advise(error, "Start it with -g and its GID's index, which 'ibv_devinfo -v' lists.");
        return false;
    }
    if (route->gid.type != GID_IB && (own == FAMILY_IPV4) != (theirs == FAMILY_IPV4)) {
        error_set(error, CAUSE_GID_MISMATCH, "the other side's GID is %s, and this side's is %s",
                  address_show(&gid).text, address_show(&route->gid.address).text);
        error_advise(
            error,
            "Choose GIDs of one address family with -g; 'fabcheck doctor' lists this side's.");
        return false;
    }
    return true;
}

bool records_read(enum stock_protocol protocol, const char *text, uint32_t connections,
                  const struct route *route, struct qp_addresses *addresses, struct error *error)
{
    if (!records_check_start(protocol, text, records_size(protocol), error))
        return false;
    *addresses = (struct qp_addresses){.qps = addresses->qps};
    for (size_t at = 0; at < records_size(protocol); at += record_size(protocol))
        read_record(protocol, text + at, addresses);
    if (addresses->count != connections)
        return FAIL_AS(error, CAUSE_PEER_MISMATCH,
                       "the other side has %u queue pair%s, and this side %u", addresses->count,
                       PLURAL(addresses->count), connections);
    return check_reach(addresses->gid, route, error);
}
