#include "model/worker_job.h"

#include <stdio.h>
#include <string.h>

int params_clients(const struct params *params)
{
    return params->value[PARAM_CLIENTS] == UNSET ? 1 : (int)params->value[PARAM_CLIENTS];
}

int params_threads(const struct params *params)
{
    return params->value[PARAM_THREADS] == UNSET ? 1 : (int)params->value[PARAM_THREADS];
}

const char *side_name(int side)
{
    return side == SIDE_SERVER ? "server" : "client";
}

void route_to_json(const struct route *route, cJSON *message)
{
    json_put_text(message, "device", route->device);
    json_put_int(message, "device_port", route->port);
    json_put_int(message, "mtu", route->mtu);
    json_put_text(message, "address", address_show(&route->address).text);
    json_put_text(message, "interface", route->interface);
    json_put_text(message, "gid", address_show(&route->gid.address).text);
    json_put_int(message, "gid_index", route->gid.index);
    json_put_flag(message, "global", route->global);
    json_put_int(message, "gid_type", route->gid.type);
    json_put_int(message, "pkey", route->pkey.value);
    json_put_int(message, "pkey_index", route->pkey.index);
}

void route_from_json(struct route *route, const cJSON *message)
{
    JSON_COPY_TEXT(route->device, message, "device");
    route->port = (uint8_t)json_int(message, "device_port", 0);
    route->mtu = (int)json_int(message, "mtu", 0);
    route->address = address_parse(json_text(message, "address"));
    JSON_COPY_TEXT(route->interface, message, "interface");
    route->gid.address = address_parse(json_text(message, "gid"));
    route->gid.index = (uint8_t)json_int(message, "gid_index", 0);
    route->gid.type = (enum gid_type)json_int(message, "gid_type", 0);
    route->global = json_flag(message, "global");
    route->pkey.value = (uint16_t)json_int(message, "pkey", 0);
    route->pkey.index = (uint16_t)json_int(message, "pkey_index", 0);
}

void worker_job_to_json(const struct worker_job *job, cJSON *message)
{
    json_put_text(message, "test", job->test);
    json_put(message, "params", params_to_json(&job->params));
    json_put_int(message, "seed", job->seed);
    json_put_int(message, "side", job->side);
    route_to_json(&job->route, message);
    if (!job->stock.protocol)
        return;
    cJSON *stock = json_put(message, "stock", cJSON_CreateObject());
    json_put_int(stock, "talk", job->stock.protocol);
    json_put_text(stock, "own", address_show(&job->stock.own).text);
    json_put_text(stock, "server", address_show(&job->stock.server).text);
    json_put_int(stock, "port", job->stock.port);
    json_put_int(stock, "wait_ns", job->stock.wait);
    json_put_int(stock, "total", job->stock.total);
    json_put_flag(stock, "sized", job->stock.size_given);
}

/* The names become parts of paths in sysfs. */
static bool is_plain(const char *name)
{
    return name[0] != '.' && !strchr(name, '/');
}

bool worker_job_from_json(struct worker_job *job, const cJSON *message, struct error *error)
{
    struct route *route = &job->route;
    JSON_COPY_TEXT(job->test, message, "test");
    job->seed = (uint32_t)json_int(message, "seed", 0);
    job->side = (int)json_int(message, "side", -1);
    route_from_json(route, message);
    const cJSON *stock = json_get(message, "stock");
    job->stock = (struct stock){(enum stock_protocol)json_int(stock, "talk", STOCK_NONE),
                                address_parse(json_text(stock, "own")),
                                address_parse(json_text(stock, "server")),
                                (uint16_t)json_int(stock, "port", 0),
                                json_int(stock, "wait_ns", 0),
                                json_int(stock, "total", 0),
                                json_flag(stock, "sized")};

    if (!params_from_json(&job->params, json_get(message, "params"), error))
        return false;

    if (job->side < 0 || job->side > params_clients(&job->params) ||
        job->stock.protocol >= STOCK_PROTOCOLS || route->gid.type > GID_ROCE_V2 ||
        !is_plain(route->device) || !is_plain(route->interface))
        return FAIL(error, "the controller's request is malformed");
    return true;
}
