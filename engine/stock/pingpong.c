#include "stock/pingpong.h"

#include <string.h>
#include <sys/param.h>

#include "stock/pingpong_record.h"

static bool send_records(const struct stock_peers *stock, struct error *error)
{
    size_t size = records_size(stock->job->stock.protocol);
    for (int i = 0; i < stock->programs; i++)
        if (!stock_send(stock->side, stock->tcp_fds[i], stock->own_records + i * size, size, error))
            return false;
    return true;
}

static bool receive_records(const struct stock_peers *stock, int fd, struct qp_addresses *addresses,
                            struct error *error)
{
    const struct worker_job *job = stock->job;
    char text[LONGEST_RECORDS];
    size_t size = records_size(job->stock.protocol);
    int64_t deadline = watchdog_deadline(&stock->side->watchdog);
    for (size_t got = 0; got < size;) {
        if (!stock_receive(stock->side, fd, text, size, &got, deadline, error)) {
            error_note_wait(error, "the other side's address, after %zu of %zu bytes", got, size);
            return false;
        }
        if (!records_check_start(job->stock.protocol, text, got, error))
            return false;
    }
    return records_read(job->stock.protocol, text,
                        (uint32_t)MAX(job->params.value[PARAM_CONNECTIONS], 1), &job->route,
                        addresses, error);
}

bool pingpong_exchange_addresses(struct stock_peers *stock, const struct qp_addresses *own,
                                 struct error *error)
{
    enum stock_protocol protocol = stock->job->stock.protocol;
    size_t size = records_size(protocol);
    stock->own_records = xcalloc((size_t)stock->programs, size);
    stock->remote_qps = xcalloc((size_t)stock->programs * MOST_RECORDS, sizeof(*stock->remote_qps));
    for (int i = 0; i < stock->programs; i++)
        records_write(protocol, own, (uint32_t)i, stock->job->route.global,
                      stock->own_records + i * size);
    if (!side_is_server(stock->side) && !send_records(stock, error))
        return false;
    for (int i = 0; i < stock->programs; i++) {
        struct qp_addresses *theirs = &stock->values[side_opposite(stock->side) + i].qp_addresses;
        theirs->qps = stock->remote_qps + i * MOST_RECORDS;
        if (!receive_records(stock, stock->tcp_fds[i], theirs, error))
            return false;
    }
    return true;
}

/* A word is sent with its NUL. */
static bool send_word(const struct stock_peers *stock, const char *word, struct error *error)
{
    for (int i = 0; i < stock->programs; i++)
        if (!stock_send(stock->side, stock->tcp_fds[i], word, strlen(word) + 1, error))
            return false;
    return true;
}

static bool expect_word(const struct stock_peers *stock, const char *word, struct error *error)
{
    char text[sizeof("done")];
    size_t size = strlen(word) + 1;
    int64_t deadline = watchdog_deadline(&stock->side->watchdog);
    for (int i = 0; i < stock->programs; i++) {
        for (size_t got = 0; got < size;) {
            if (!stock_receive(stock->side, stock->tcp_fds[i], text, size, &got, deadline, error)) {
                error_note_wait(error, "the other side's '%s'", word);
                return false;
            }
            if (memcmp(text, word, got) != 0)
                return FAIL_AS(error, CAUSE_PEER_MISMATCH,
                               "what the other side sent over TCP is not '%s'", word);
        }
    }
    return true;
}

bool pingpong_start(const struct stock_peers *stock, struct error *error)
{
    return side_is_server(stock->side)
               ? send_records(stock, error) && expect_word(stock, "done", error)
               : send_word(stock, "done", error);
}

bool pingpong_start_xsrq(const struct stock_peers *stock, struct error *error)
{
    return !side_is_server(stock->side) || send_records(stock, error);
}

bool pingpong_end_xsrq(const struct stock_peers *stock, struct error *error)
{
    return side_is_server(stock->side)
               ? expect_word(stock, "END", error) && send_word(stock, "END", error)
               : send_word(stock, "END", error) && expect_word(stock, "END", error);
}
