// A checkpoint is a copy of the process that sleeps. To go back, the debugger wakes it, and it
// makes a copy of itself that runs the launch again from there.
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "simulator/debugger/stub.h"

// About a tenth of a second, and a step back replays it twice.
enum { INSTRUCTIONS_BETWEEN_CHECKPOINTS = 1 << 22 };

// Unlike fork(), this runs no handlers of the program's, and the copy is a child of cs344: the
// program's wait() never hears of it.
static pid_t copy_process(void)
{
    return (pid_t)syscall(SYS_clone, CLONE_PARENT | SIGCHLD, 0, 0, 0, 0);
}

static int drop_record(enum record_type type, const void *body)
{
    (void)type;
    (void)body;
    return -1;
}

// A replay prints nothing, and keeps none of the program's files or pipes open.
static void cut_off(struct stub *stub)
{
    stub->is_replay = true;
    stub->next_checkpoint = UINT64_MAX;
    stub->socket = dup2(stub->replay_socket, STDERR_FILENO + 1);
    closefrom(stub->socket + 1);
    int nowhere = open("/dev/null", O_RDWR);
    for (int standard = STDIN_FILENO; standard <= STDERR_FILENO; standard++)
        dup2(nowhere, standard);
    channel_redirect(drop_record);
}

static void sleep_until_replayed(struct stub *stub)
{
    sigset_t wanted;
    sigemptyset(&wanted);
    sigaddset(&wanted, REPLAY_SIGNAL);
    int32_t process = -1;
    while (process != 0) {
        if (sigwaitinfo(&wanted, NULL) < 0)
            continue;
        process = copy_process();
        if (process != 0)
            message_send(stub->socket, MESSAGE_STARTED, &process, sizeof process);
    }
}

void checkpoint_make(struct stub *stub, bool begins_launch)
{
    stub->next_checkpoint = stub->machine->instructions + INSTRUCTIONS_BETWEEN_CHECKPOINTS;
    if (!stub->order->is_recording)
        return;
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    pid_t process = copy_process();
    if (process == 0) {
        cut_off(stub);
        sleep_until_replayed(stub);
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (process == 0) {
        stub_serve(stub);
        return;
    }

    // The first write to each page after a copy is a fault, and leaves the old page to the copy.
    struct rusage usage = {0};
    getrusage(RUSAGE_SELF, &usage);
    struct checkpoint_record record = {
        process,
        begins_launch,
        stub->time,
        stub->machine->launch->serial,
        stub->blocks_begun,
        .changed_bytes = (uint64_t)(usage.ru_minflt - stub->page_faults) * page_bytes(),
        .resident_bytes = (uint64_t)usage.ru_maxrss << 10,
    };
    stub->page_faults = usage.ru_minflt;
    message_send(stub->socket, MESSAGE_CHECKPOINT, &record, sizeof record);
}
