#include "plan/ibnetdiscover.h"

#include <ctype.h>
#include <string.h>

#include "base/key_index.h"
#include "model/subnet_json.h"

#define BLANKS " \t"

/* A cable as one of its ends tells it. */
struct cable_key {
    uint64_t guids[2], numbers[2];
};

struct port_line {
    int line, port;
    uint64_t far_guid; /* of the far port itself */
};

struct reader {
    struct subnet *subnet;
    struct input_errors *errors;
    int line;
    struct key_index cables;
    struct port_line *lines; /* by the number of its cable_key */
    size_t line_count;

    /* The block that is being read. Its node is added with its first new cable. */
    struct subnet_node node;
    int place, lid;
    bool is_repeat;
    uint32_t vendor, model; /* of the next block */
};

static bool refuse(struct reader *reader, const char *why)
{
    input_errors_add(reader->errors, (struct position){reader->line, 1}, "%s", why);
    return false;
}

/* These four move `*text` past what they read, and past the blanks before it. */
static bool take(const char **text, const char *word)
{
    const char *start = *text + strspn(*text, BLANKS);
    bool is_there = strncmp(start, word, strlen(word)) == 0;
    *text = is_there ? start + strlen(word) : *text;
    return is_there;
}

static bool take_number(const char **text, int base, uint64_t *number)
{
    const char *start = *text + strspn(*text, BLANKS);
    char *end;
    if (!isxdigit((unsigned char)*start))
        return false;
    *number = strtoull(start, &end, base);
    *text = end;
    return end > start;
}

/* "S-0002c90300a1b2c0", with its quotes. */
static bool take_node(const char **text, uint64_t *guid)
{
    return (take(text, "\"S-") || take(text, "\"H-") || take(text, "\"R-")) &&
           take_number(text, 16, guid) && take(text, "\"");
}

/* "[1]", which "[ext 5]" and "(2c90300a1b2c1)" may follow. */
static bool take_port(const char **text, uint64_t *number, uint64_t *guid)
{
    return take(text, "[") && take_number(text, 10, number) && take(text, "]") &&
           (!take(text, "[ext") || (take_number(text, 10, &(uint64_t){0}) && take(text, "]"))) &&
           (!take(text, "(") || (take_number(text, 16, guid) && take(text, ")")));
}

static enum node_type take_type(const char **text)
{
    return take(text, "Switch") ? NODE_SWITCH
           : take(text, "Ca")   ? NODE_ADAPTER
           : take(text, "Rt")   ? NODE_ROUTER
                                : 0;
}

bool ibnetdiscover_is_output(const char *text)
{
    for (; *text; text += strcspn(text, "\r\n"), text += strspn(text, "\r\n"))
        if (take_type(&text) && take_number(&text, 10, &(uint64_t){0}) &&
            take_node(&text, &(uint64_t){0}))
            return true;
    return false;
}

/* 0 unless the text begins with "lid N". */
static int read_lid(const char *text)
{
    uint64_t lid = 0;
    return text && take(&text, "lid") && take_number(&text, 10, &lid) && lid <= LAST_UNICAST_LID
               ? (int)lid
               : 0;
}

/* A description may have quotes of its own. */
static void read_header(struct reader *reader, enum node_type type, uint64_t ports,
                        const char *text)
{
    reader->node = (struct subnet_node){type, .vendor = reader->vendor, .model = reader->model};
    reader->place = -1;
    reader->is_repeat = false;
    reader->vendor = reader->model = 0;
    if (!take_node(&text, &reader->node.guid) || !reader->node.guid)
        refuse(reader, "a node needs its GUID here, as in \"S-0002c90300a1b2c0\"");
    else if (!ports || ports > MOST_NODE_PORTS)
        refuse(reader, "a node has 1 to 254 ports");
    else
        reader->node.port_count = (int)ports;
    const char *first = strchr(text, '"'), *last = strrchr(text, '"');
    if (first != last)
        snprintf(reader->node.description, sizeof(reader->node.description), "%.*s",
                 (int)(last - first - 1), first + 1);
    reader->lid = read_lid(strstr(last ? last : text, "lid "));
}

static struct link_mode find_mode(char *comment)
{
    char *rest = strrchr(comment, '"') ? strrchr(comment, '"') : comment;
    struct link_mode mode = {0};
    while (rest && !mode.width)
        mode = link_mode_parse(strsep(&rest, BLANKS));
    return mode;
}

static bool add_node(struct reader *reader, const struct subnet_node *node, int *place)
{
    if (reader->subnet->port_count + (size_t)node->port_count > MOST_SUBNET_PORTS)
        return refuse(reader, "it is past the limit of 500000 ports");
    *place = subnet_add_node(reader->subnet, node);
    return true;
}

/* A block that repeats an earlier one adds nothing. One with its GUID and none of its cables is
 * another node. */
static bool is_new(struct reader *reader, const struct cable_key *key)
{
    bool is_known = key_index_find(&reader->cables, key) >= 0;
    reader->is_repeat |= is_known && reader->place < 0;
    if (is_known != reader->is_repeat)
        return refuse(reader, "this node is in the file twice, with other cables; give one output "
                              "for each subnet");
    return !is_known && (reader->place >= 0 || add_node(reader, &reader->node, &reader->place));
}

static void read_port(struct reader *reader, char *line)
{
    const char *text = line;
    struct cable_key key = {.guids = {reader->node.guid}};
    uint64_t guid = 0, far_guid = 0;
    if (!take_port(&text, &key.numbers[0], &guid) || !take_node(&text, &key.guids[1]) ||
        !take_port(&text, &key.numbers[1], &far_guid)) {
        refuse(reader, "this port's line is cut short or damaged");
        return;
    }
    if (!key.numbers[0] || key.numbers[0] > (uint64_t)reader->node.port_count) {
        refuse(reader, reader->node.type ? "its node has no port of this number"
                                         : "this port has no line 'Switch' or 'Ca' above it");
        return;
    }
    if (!is_new(reader, &key))
        return;
    int place = subnet_find_port(reader->subnet, reader->place, (int)key.numbers[0]);
    struct subnet_port *port = &reader->subnet->ports[place];
    bool is_switch = reader->node.type == NODE_SWITCH;
    if (port->guid)
        refuse(reader, "its node has this port twice");
    port->guid = is_switch || !guid ? reader->node.guid : guid;
    port->lid = is_switch ? reader->lid : take(&text, "#") ? read_lid(text) : 0;
    port->mode = find_mode(line + (text - line));
    key_index_add(&reader->cables, &key);
    *APPEND(reader->lines, reader->line_count) = (struct port_line){reader->line, place, far_guid};
}

static void read_line(struct reader *reader, char *line)
{
    const char *text = line;
    uint64_t number;
    enum node_type type = take_type(&text);
    if (type && take_number(&text, 10, &number) && strchr(text, '"'))
        read_header(reader, type, number, text);
    else if (!type && take(&text, "vendid=") && take_number(&text, 16, &number))
        reader->vendor = (uint32_t)number & INT32_MAX;
    else if (!type && take(&text, "devid=") && take_number(&text, 16, &number))
        reader->model = (uint32_t)number & INT32_MAX;
    else if (!type && take(&text, "[") && take_number(&text, 10, &number) &&
             (!*text || *text == ']'))
        read_port(reader, line);
}

/* The far end has no line for this cable. If that port has one for another, two nodes have its
 * GUID, and ibnetdiscover has listed one of them. */
static void add_twin(struct reader *reader, const struct port_line *near,
                     const struct cable_key *key, int node)
{
    struct subnet *subnet = reader->subnet;
    int listed = node >= 0 && key->numbers[1] <= MOST_NODE_PORTS
                     ? subnet_find_port(subnet, node, (int)key->numbers[1])
                     : NO_SUBNET_PORT;
    reader->line = near->line;
    if (listed == NO_SUBNET_PORT || !subnet->ports[listed].guid) {
        refuse(reader, "the far end of this cable is not in the file, so that is cut short or "
                       "filtered; save all that ibnetdiscover prints");
        return;
    }
    struct subnet_node twin = subnet->nodes[node];
    if (!add_node(reader, &twin, &node))
        return;
    int far = subnet_find_port(subnet, node, (int)key->numbers[1]);
    subnet->ports[far].guid = near->far_guid ? near->far_guid : twin.guid;
    subnet_add_cable(subnet, near->port, far);
}

static void join_cables(struct reader *reader)
{
    struct key_index guids = {.key_size = sizeof(uint64_t)};
    int *nodes = xcalloc(reader->subnet->node_count, sizeof(int));
    for (size_t node = 0; node < reader->subnet->node_count; node++)
        nodes[key_index_add(&guids, &reader->subnet->nodes[node].guid)] = (int)node;
    for (int near = 0; near < (int)reader->line_count && !reader->errors->count; near++) {
        const struct cable_key *key = key_index_key(&reader->cables, near);
        int far = key_index_find(&reader->cables,
                                 &(struct cable_key){{key->guids[1], key->guids[0]},
                                                     {key->numbers[1], key->numbers[0]}}),
            number = key_index_find(&guids, &key->guids[1]);
        if (far < 0)
            add_twin(reader, &reader->lines[near], key, number < 0 ? -1 : nodes[number]);
        else if (far != near) /* else it is a loopback plug */
            subnet_add_cable(reader->subnet, reader->lines[near].port, reader->lines[far].port);
    }
    free(nodes);
    key_index_clear(&guids);
}

void ibnetdiscover_read(struct subnet *subnet, const char *text, struct input_errors *errors)
{
    struct reader reader = {subnet, errors, .cables = {.key_size = sizeof(struct cable_key)},
                            .place = -1};
    *subnet = (struct subnet){.is_saved = true};
    /* A terminal's log has a line feed after one or two returns. */
    const char *ends = strchr(text, '\n') ? "\n" : "\r";
    char *copy = xstrdup(text);
    for (char *rest = copy; rest && !errors->count;) {
        char *line = strsep(&rest, ends);
        for (char *at = line; (at = strchr(at, '\r'));)
            *at = ' ';
        reader.line++;
        read_line(&reader, line);
    }
    join_cables(&reader);
    if (!errors->count && !subnet->node_count)
        input_errors_add(errors, (struct position){0}, "it has no cable, so it is cut short");
    free(copy);
    free(reader.lines);
    key_index_clear(&reader.cables);
}
