#include "stock/peers.h"

#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/clock.h"
#include "stock/pingpong_record.h"

static int programs(const struct stock_peers *stock)
{
    return side_is_server(stock->side) ? params_clients(&stock->job->params) : 1;
}

static bool await_clients(struct stock_peers *stock, int type, struct error *error)
{
    const struct side *side = stock->side;
    int listener = stock_listen(side, type, error);
    if (listener < 0 || !side_barrier(side, STEP_WAITING, error))
        return false;
    int64_t deadline = clock_now() + stock->job->stock.wait;
    bool ok = type == SOCK_STREAM ||
              stock_await_datagram(side, listener, deadline, &stock->contact, error);
    for (int i = 0; ok && type == SOCK_STREAM && i < programs(stock); i++) {
        ok = (stock->channels[i] =
                  stock_accept(side, listener, deadline, &stock->contact, error)) >= 0;
        if (!ok && i > 0)
            error_append(error, ", after %d of %d", i, programs(stock));
    }
    close(listener);
    return ok;
}

/* `told` has the addresses if the link has found the program itself. */
static bool make_contact(struct stock_peers *stock, const cJSON *told, struct error *error)
{
    const struct stock *wish = &stock->job->stock;
    int type = stock_has_side_channel(wish) ? SOCK_STREAM : SOCK_DGRAM;
    stock->contact = (struct contact){wish->own, wish->server, wish->port};
    if (told) {
        stock->contact.own = address_parse(json_text(told, "own"));
        stock->contact.peer = address_parse(json_text(told, "peer"));
        return true;
    }
    if (side_is_server(stock->side))
        return await_clients(stock, type, error);
    if (!address_is_wildcard(&wish->own) ||
        side_param(stock->side, PARAM_ADDRESS_FORMAT) == ADDRESS_GID)
        return true;
    return (*stock->channels = stock_connect(stock->side, type, &stock->contact, error)) >= 0;
}

/* The controller knows this host's ports. */
static bool get_placed(struct stock_peers *stock, const cJSON *told, struct error *error)
{
    if (!make_contact(stock, told, error))
        return false;
    cJSON *ends = cJSON_CreateObject();
    json_put_text(ends, "own", address_show(&stock->contact.own).text);
    json_put_text(ends, "peer", address_show(&stock->contact.peer).text);
    cJSON *answer = stock->controller->gather(stock->controller, STEP_PLACED, ends, error);
    if (!answer)
        return false;
    route_from_json(&stock->job->route, answer->child);
    cJSON_Delete(answer);
    /* RDMA has no loopback interface: the way to this host is its port's own address. */
    if (address_is_loopback(&stock->contact.peer) &&
        !address_is_loopback(&stock->job->route.address))
        stock->contact.peer = stock->job->route.address;
    return true;
}

static bool send_records(const struct stock_peers *stock, const cJSON *end, struct error *error)
{
    char text[LONGEST_RECORDS];
    enum stock_protocol protocol = stock->job->stock.protocol;
    for (int i = 0; i < programs(stock); i++) {
        records_write(protocol, end, i, stock->job->route.global, text);
        if (!stock_send(stock->side, stock->channels[i], text, records_size(protocol), error))
            return false;
    }
    return true;
}

static cJSON *receive_records(const struct stock_peers *stock, int fd, struct error *error)
{
    const struct worker_job *job = stock->job;
    char text[LONGEST_RECORDS];
    size_t size = records_size(job->stock.protocol);
    int64_t deadline = watchdog_deadline(&stock->side->watchdog);
    for (size_t got = 0; got < size;) {
        if (!stock_receive(stock->side, fd, text, size, &got, deadline, error)) {
            error_note_wait(error, "its address, after %zu of %zu bytes", got, size);
            return NULL;
        }
        if (!records_check_start(job->stock.protocol, text, got, error))
            return NULL;
    }
    return records_read(job->stock.protocol, text,
                        (int)MAX(job->params.value[PARAM_CONNECTIONS], 1), &job->route, error);
}

/* The client goes first. It sends as soon as it has the server's address, so that is held back. */
static bool trade_records(struct stock_peers *stock, cJSON *all, struct error *error)
{
    bool server = side_is_server(stock->side);
    if (server)
        stock->own_end = cJSON_Duplicate(all->child, true);
    else if (!send_records(stock, all->child, error))
        return false;
    for (int i = 0; i < programs(stock); i++) {
        cJSON *theirs = receive_records(stock, stock->channels[i], error);
        if (!theirs)
            return false;
        cJSON_ReplaceItemInArray(all, server ? SIDE_CLIENT + i : SIDE_SERVER, theirs);
    }
    return true;
}

/* With its NUL. */
static bool say(const struct stock_peers *stock, const char *word, struct error *error)
{
    for (int i = 0; i < programs(stock); i++)
        if (!stock_send(stock->side, stock->channels[i], word, strlen(word) + 1, error))
            return false;
    return true;
}

static bool expect(const struct stock_peers *stock, const char *word, struct error *error)
{
    char text[sizeof("done")];
    size_t size = strlen(word) + 1;
    int64_t deadline = watchdog_deadline(&stock->side->watchdog);
    for (int i = 0; i < programs(stock); i++) {
        for (size_t got = 0; got < size;) {
            if (!stock_receive(stock->side, stock->channels[i], text, size, &got, deadline,
                               error)) {
                error_note_wait(error, "its '%s'", word);
                return false;
            }
            if (memcmp(text, word, got) != 0)
                return FAIL_AS(error, CAUSE_PEER_MISMATCH, "what it sent over TCP is not '%s'",
                               word);
        }
    }
    return true;
}

static bool start(const struct stock_peers *stock, struct error *error)
{
    bool server = side_is_server(stock->side);
    if (server && !send_records(stock, stock->own_end, error))
        return false;
    return stock->job->stock.protocol == STOCK_XSRQ ||
           (server ? expect : say)(stock, "done", error);
}

static bool end(const struct stock_peers *stock, struct error *error)
{
    return side_is_server(stock->side) ? expect(stock, "END", error) && say(stock, "END", error)
                                       : say(stock, "END", error) && expect(stock, "END", error);
}

/* As cm_address.c publishes it. */
static void put_address(const struct stock_peers *stock, cJSON *all)
{
    cJSON *theirs = cJSON_CreateObject();
    json_put_text(theirs, "address", address_show(&stock->contact.peer).text);
    json_put_int(theirs, "port", stock->contact.peer_port);
    cJSON_ReplaceItemInArray(all, side_is_server(stock->side) ? SIDE_CLIENT : SIDE_SERVER, theirs);
}

static cJSON *gather(struct peers *peers, const char *step, cJSON *mine, struct error *error)
{
    struct stock_peers *stock = (struct stock_peers *)peers;
    if (strcmp(step, STEP_WAITING) == 0)
        return stock->controller->gather(stock->controller, step, mine, error);
    cJSON *all = cJSON_CreateArray();
    for (int side = 0; side <= programs(stock); side++)
        json_push(all, mine ? cJSON_Duplicate(mine, true) : cJSON_CreateNull());

    bool ok = true;
    if (strcmp(step, STEP_PLACED) == 0)
        ok = get_placed(stock, mine, error);
    else if (strcmp(step, STEP_LISTENING) == 0 || strcmp(step, STEP_BOUND) == 0)
        put_address(stock, all);
    else if (strcmp(step, STEP_ADDRESSES) == 0)
        ok = trade_records(stock, all, error);
    else if (strcmp(step, STEP_START) == 0 && stock_has_side_channel(&stock->job->stock))
        ok = start(stock, error);
    else if (strcmp(step, STEP_DONE) == 0 && stock->job->stock.protocol == STOCK_XSRQ)
        ok = end(stock, error);
    cJSON_Delete(mine);
    if (ok)
        return all;
    cJSON_Delete(all);
    return NULL;
}

void stock_peers_init(struct stock_peers *stock, const struct side *side, struct worker_job *job,
                      struct peers *controller)
{
    *stock = (struct stock_peers){{gather}, side, job, .controller = controller};
    stock->channels = xcalloc((size_t)programs(stock), sizeof(int));
}
