#include "stock/contact.h"

#include <unistd.h>

#include "base/clock.h"

static bool await_clients(struct stock_peers *stock, int type, struct error *error)
{
    const struct side *side = stock->side;
    int listener = stock_listen(side, type, error);
    if (listener < 0 || !side_barrier(side, STEP_WAITING, error))
        return false;
    int64_t deadline = clock_now() + stock->job->stock.wait;
    bool ok = type == SOCK_STREAM ||
              stock_await_datagram(side, listener, deadline, &stock->contact, error);
    for (int i = 0; ok && type == SOCK_STREAM && i < stock->programs; i++) {
        stock->tcp_fds[i] = stock_accept(side, listener, deadline, &stock->contact, error);
        ok = stock->tcp_fds[i] >= 0;
        if (!ok && i > 0)
            error_append(error, ", after %d of %d", i, stock->programs);
    }
    close(listener);
    return ok;
}

static bool make_contact(struct stock_peers *stock, const struct contact_addresses *met,
                         struct error *error)
{
    const struct stock *options = &stock->job->stock;
    int type = stock_has_side_channel(options) ? SOCK_STREAM : SOCK_DGRAM;
    stock->contact = (struct contact){options->own, options->server, options->port};
    if (met) {
        stock->contact.own = met->own;
        stock->contact.peer = met->peer;
        return true;
    }
    if (side_is_server(stock->side))
        return await_clients(stock, type, error);
    if (!address_is_wildcard(&options->own) ||
        side_param(stock->side, PARAM_ADDRESS_FORMAT) == ADDRESS_GID)
        return true;
    *stock->tcp_fds = stock_connect(stock->side, type, &stock->contact, error);
    return *stock->tcp_fds >= 0;
}

bool contact_find_route(struct stock_peers *stock, const struct contact_addresses *met,
                        struct error *error)
{
    if (!make_contact(stock, met, error))
        return false;
    const struct step_value ends = {VALUE_CONTACT,
                                    .contact = {stock->contact.own, stock->contact.peer}};
    const struct step_value *answer =
        stock->controller->gather(stock->controller, STEP_ROUTE_CHOSEN, &ends, error);
    if (!answer)
        return false;
    if (answer->kind != VALUE_ROUTE)
        return FAIL(error, "the controller did not say which port to use");
    stock->job->route = answer->route;
    /* RDMA has no loopback interface, so a program on this host is reached at the port's own
     * address. */
    if (address_is_loopback(&stock->contact.peer) &&
        !address_is_loopback(&stock->job->route.address))
        stock->contact.peer = stock->job->route.address;
    return true;
}
