#include "sim/subnet.h"

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "control/channel.h"

/* By switch: the bytes that have left by each of its ports. */
static cJSON *list_sent(const struct sim_world *world)
{
    cJSON *switches = cJSON_CreateObject();
    for (size_t i = 0; i < world->node_count; i++) {
        const struct sim_node *node = world->nodes[i];
        cJSON *ports = node->port ? NULL : json_put(switches, node->name, cJSON_CreateArray());
        for (size_t exit = 0; ports && exit < node->exit_count; exit++)
            json_push(ports, cJSON_CreateNumber(node->exits[exit]->bytes));
    }
    return switches;
}

/* A line of JSON each way. */
static cJSON *exchange(const char *path, const cJSON *request)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof(address.sun_path), "%s", path);
    FILE *stream = or_abort(fdopen(socket(AF_UNIX, SOCK_STREAM, 0), "r"));
    char *sent = json_print(request), *line = NULL;
    if (connect(fileno(stream), (struct sockaddr *)&address, sizeof(address)) != 0 ||
        dprintf(fileno(stream), "%s\n", sent) < 0)
        abort();
    ssize_t size = getline(&line, &(size_t){0}, stream);
    cJSON *reply = or_abort(size > 0 ? json_parse(line, (size_t)size) : NULL);
    fclose(stream);
    free(sent);
    free(line);
    return reply;
}

cJSON *sim_subnet_ask(const struct sim_world *world, const struct sim_host *host,
                      const cJSON *question)
{
    cJSON *reply;
    if (world->subnet_socket) {
        cJSON *request = cJSON_Duplicate(question, true);
        json_put_text(request, "host", host->name);
        json_put(request, "sent", list_sent(world));
        reply = exchange(world->subnet_socket, request);
        cJSON_Delete(request);
    } else {
        struct error error;
        error_set(&error, CAUSE_NO_DEVICE, "no InfiniBand port has a link");
        for (size_t i = 0; i < host->port_count; i++)
            if (host->ports[i]->fabric == FABRIC_INFINIBAND)
                error_set(&error, CAUSE_NO_PERMISSION, "no umad device can be opened");
        json_put_error(reply = message_new("subnet"), &error);
    }
    json_put_copy(reply, "question", json_get(question, "question"));
    return reply;
}
