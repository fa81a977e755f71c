#include "lab/roce.h"

#include <endian.h>
#include <net/ethernet.h>
#include <netinet/in.h>
#include <string.h>
#include <zlib.h>

enum {
    ROCE_PORT = 4791,
    MANAGEMENT_QP = 1
};
/* Lengths of the headers, by the specification's names. */
enum {
    IPV4 = 20,
    IPV6 = 40,
    UDP = 8,
    BTH = 12,
    DETH = 8,
    RETH = 16,
    AETH = 4,
    IMMEDIATE = 4,
    ICRC = 4
};

static unsigned read16(const uint8_t *bytes)
{
    return (unsigned)bytes[0] << 8 | bytes[1];
}

/* The headers between the BTH and the data, or -1 for an operation that carries none. */
static int extended_headers(uint8_t opcode)
{
    static const int lengths[] = {
        0,    0,    0, IMMEDIATE, 0,    IMMEDIATE,        /* send */
        RETH, 0,    0, IMMEDIATE, RETH, RETH + IMMEDIATE, /* write */
        -1,   AETH, 0, AETH,      AETH,                   /* read: the request, and the responses */
    };
    size_t operation = opcode & 0x1f;
    bool datagram = opcode >> 5 == 3;
    if (operation >= sizeof(lengths) / sizeof(*lengths) || lengths[operation] < 0)
        return -1;
    return lengths[operation] + (datagram ? DETH : 0);
}

bool roce_parse(struct roce_packet *packet, uint8_t *frame, size_t length)
{
    if (length < ETHER_HDR_LEN + IPV4 + UDP + BTH + ICRC)
        return false;
    uint8_t *ip = frame + ETHER_HDR_LEN;
    unsigned type = read16(ip - 2);
    if (type == ETHERTYPE_IP && ip[0] == 0x45 && ip[9] == IPPROTO_UDP)
        *packet = (struct roce_packet){ip, IPV4, .length = read16(ip + 2)};
    else if (type == ETHERTYPE_IPV6 && ip[6] == IPPROTO_UDP)
        *packet = (struct roce_packet){ip, IPV6, .length = IPV6 + read16(ip + 4)};
    else
        return false;

    size_t headers = packet->ip_header_length + UDP + BTH;
    const uint8_t *udp = ip + packet->ip_header_length, *bth = udp + UDP;
    if (packet->length > length - ETHER_HDR_LEN || packet->length < headers + ICRC ||
        read16(udp + 2) != ROCE_PORT)
        return false;
    int extended = extended_headers(bth[0]);
    size_t trailer = (bth[1] >> 4 & 3) + ICRC;
    bool management = bth[5] == 0 && read16(bth + 6) == MANAGEMENT_QP;
    if (extended >= 0 && !management && packet->length > headers + extended + trailer) {
        packet->payload = ip + headers + extended;
        packet->payload_length = packet->length - headers - extended - trailer;
    }
    return true;
}

void roce_seal(const struct roce_packet *packet)
{
    /* The CRC covers eight bytes of ones and then the packet, with ones in each field that a router
     * may change. */
    enum {
        LEAD = 8
    };
    uint8_t masked[LEAD + IPV6 + UDP + BTH], *ip = masked + LEAD,
                                             *udp = ip + packet->ip_header_length;
    size_t headers = packet->ip_header_length + UDP + BTH;
    memset(masked, 0xff, LEAD);
    memcpy(ip, packet->ip, headers);
    if (packet->ip_header_length == IPV4) {
        ip[1] = ip[8] = ip[10] = ip[11] = 0xff; /* TOS, TTL, checksum */
    } else {
        ip[0] |= 0x0f; /* class, flow label, hop limit */
        ip[1] = ip[2] = ip[3] = ip[7] = 0xff;
    }
    udp[6] = udp[7] = udp[UDP + 4] = 0xff; /* checksum; the BTH's congestion bits */

    uLong sum = crc32(0, masked, (uInt)(LEAD + headers));
    sum = crc32(sum, packet->ip + headers, (uInt)(packet->length - headers - ICRC));
    uint32_t stored = htole32((uint32_t)sum);
    memcpy(packet->ip + packet->length - ICRC, &stored, ICRC);
}
