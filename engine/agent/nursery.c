#include "agent/nursery.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "agent/session.h"
#include "base/process.h"

enum {
    REQUESTS,
    DEATHS,
    FIRST_SESSION,
    MOST_SESSIONS = 64
};

/* The nursery keeps its copy of each session's socket, only to see the agent's end close. */
struct brood {
    struct pollfd fds[FIRST_SESSION + MOST_SESSIONS];
    pid_t pids[FIRST_SESSION + MOST_SESSIONS];
};

/* A message of one byte, with room for one descriptor. */
struct parcel {
    char byte;
    struct iovec data;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
    struct msghdr message;
};

static void parcel_init(struct parcel *parcel)
{
    memset(parcel, 0, sizeof(*parcel));
    parcel->data = (struct iovec){&parcel->byte, 1};
    parcel->message = (struct msghdr){.msg_iov = &parcel->data,
                                      .msg_iovlen = 1,
                                      .msg_control = parcel->control,
                                      .msg_controllen = sizeof(parcel->control)};
}

static void take_request(struct brood *brood)
{
    struct parcel parcel;
    parcel_init(&parcel);
    if (recvmsg(brood->fds[REQUESTS].fd, &parcel.message, 0) <= 0)
        _exit(0);
    const struct cmsghdr *header = CMSG_FIRSTHDR(&parcel.message);
    if (!header)
        return;
    int fd;
    memcpy(&fd, CMSG_DATA(header), sizeof(fd));

    size_t place = FIRST_SESSION;
    while (place < LENGTH(brood->fds) && brood->fds[place].fd >= 0)
        place++;
    pid_t pid = place < LENGTH(brood->fds) ? session_fork(fd, false) : -1;
    if (pid < 0) {
        close(fd);
        return;
    }
    brood->fds[place] = (struct pollfd){.fd = fd};
    brood->pids[place] = pid;
}

static void release(struct brood *brood, size_t place)
{
    close(brood->fds[place].fd);
    brood->fds[place] = (struct pollfd){.fd = -1};
    brood->pids[place] = 0;
}

static void reap(struct brood *brood)
{
    struct signalfd_siginfo signal_info;
    if (read(brood->fds[DEATHS].fd, &signal_info, sizeof(signal_info)) < 0)
        return;
    int status;
    for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG)) > 0;) {
        for (size_t i = FIRST_SESSION; i < LENGTH(brood->pids); i++) {
            if (brood->pids[i] != pid)
                continue;
            if (status != 0)
                complain("a run's process %s", process_ending(status).text);
            release(brood, i);
        }
    }
}

static _Noreturn void nurse(int requests)
{
    sigset_t deaths;
    sigemptyset(&deaths);
    sigaddset(&deaths, SIGCHLD);
    sigprocmask(SIG_BLOCK, &deaths, NULL);
    struct brood brood = {.fds = {{.fd = requests, .events = POLLIN},
                                  {.fd = signalfd(-1, &deaths, 0), .events = POLLIN}}};
    for (size_t i = FIRST_SESSION; i < LENGTH(brood.fds); i++)
        brood.fds[i].fd = -1;

    for (;;) {
        if (poll(brood.fds, LENGTH(brood.fds), -1) < 0)
            continue;
        for (size_t i = FIRST_SESSION; i < LENGTH(brood.fds); i++) {
            if (brood.pids[i] > 0 && brood.fds[i].revents) {
                kill(brood.pids[i], SIGKILL);
                release(&brood, i);
            }
        }
        if (brood.fds[DEATHS].revents)
            reap(&brood);
        if (brood.fds[REQUESTS].revents)
            take_request(&brood);
    }
}

bool nursery_open(struct nursery *nursery, struct error *error)
{
    nursery->pid = process_fork_linked("fabcheck-nurse", SIGKILL, &nursery->fd, error);
    if (nursery->pid == 0)
        nurse(nursery->fd);
    return nursery->pid > 0;
}

int nursery_start_session(const struct nursery *nursery, struct error *error)
{
    int ends[2];
    if (!process_socket_pair(ends, error))
        return -1;
    struct parcel parcel;
    parcel_init(&parcel);
    struct cmsghdr *header = (struct cmsghdr *)parcel.control;
    *header = (struct cmsghdr){
        .cmsg_len = CMSG_LEN(sizeof(int)), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(CMSG_DATA(header), &ends[1], sizeof(int));
    if (sendmsg(nursery->fd, &parcel.message, MSG_DONTWAIT) < 0) {
        error_set(error, CAUSE_UNKNOWN, "cannot start a session: %s", strerror(errno));
        close(ends[0]);
        ends[0] = -1;
    }
    close(ends[1]);
    return ends[0];
}

void nursery_close(struct nursery *nursery)
{
    close(nursery->fd);
    kill(nursery->pid, SIGKILL);
    waitpid(nursery->pid, NULL, 0);
}
