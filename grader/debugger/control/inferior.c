#include "grader/debugger/control/inferior.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    POLL_MILLISECONDS = 20,
    PATIENCE_MICROSECONDS = 400000, // a process that takes longer to pause is in host code
};

struct message {
    enum message_type type;
    void *body;
    size_t bytes;
};

static int socket_in_view(const struct inferior *inferior)
{
    return inferior->replay ? inferior->replay_socket : inferior->live_socket;
}

static void pass_output_on(const struct inferior *inferior)
{
    char bytes[1 << 16];
    ssize_t count = read(inferior->output, bytes, sizeof bytes);
    if (count > 0)
        inferior->observer.on_output(inferior->observer.context, bytes, (size_t)count);
}

static bool is_readable(int descriptor)
{
    return poll(&(struct pollfd){descriptor, .events = POLLIN}, 1, 0) > 0;
}

enum arrival { NOTHING, MESSAGE, DEATH };

static enum arrival await_message(struct inferior *inferior, struct message *message)
{
    int socket = socket_in_view(inferior);
    struct pollfd sources[] = {{socket, .events = POLLIN},
                               {inferior->output, .events = POLLIN},
                               {inferior->replay ? -1 : inferior->end_signal, .events = POLLIN}};
    poll(sources, G_N_ELEMENTS(sources), POLL_MILLISECONDS);
    // What it has printed comes before what it says.
    if (sources[0].revents || sources[1].revents || sources[2].revents)
        pass_output_on(inferior);
    if (sources[0].revents)
        return message_receive(socket, &message->type, &message->body, &message->bytes) ? MESSAGE
                                                                                        : DEATH;
    siginfo_t status = {0};
    if (inferior->replay > 0)
        waitid(P_PID, (id_t)inferior->replay, &status, WEXITED | WNOHANG | WNOWAIT);
    return (status.si_pid || sources[2].revents) && !is_readable(socket) ? DEATH : NOTHING;
}

static void mourn(struct inferior *inferior)
{
    if (inferior->replay) {
        inferior->stop = (struct stop){STOP_LAUNCH_END, .hit.time = inferior_time(inferior)};
        return;
    }
    if (inferior->thread)
        g_thread_join(g_steal_pointer(&inferior->thread));
    pass_output_on(inferior);
    inferior->stop = inferior->frontier = (struct stop){STOP_END, .hit.time = TIME_OF_END};
}

// The body of the next message, if it is of that type.
static GBytes *await_answer(struct inferior *inferior, enum message_type type)
{
    enum { TRIES = 30000 / POLL_MILLISECONDS };
    struct message message = {0};
    enum arrival arrival = NOTHING;
    for (int i = 0; arrival == NOTHING && (i < TRIES || !inferior->live); i++)
        arrival = await_message(inferior, &message);
    if (arrival == MESSAGE && message.type == type)
        return g_bytes_new_take(message.body, message.bytes);
    g_free(message.body);
    return NULL;
}

static pid_t await_start(struct inferior *inferior)
{
    g_autoptr(GBytes) answer = await_answer(inferior, MESSAGE_STARTED);
    return answer && g_bytes_get_size(answer) == sizeof(int32_t)
               ? MAX(*(const int32_t *)g_bytes_get_data(answer, NULL), 0)
               : 0;
}

static void *run_live(void *data)
{
    struct inferior *inferior = data;
    target_run(inferior->target, &inferior->far_ends, inferior->cancellable, &inferior->ending);
    eventfd_write(inferior->end_signal, 1);
    return NULL;
}

// Those that the process inherits must not have their future numbers already.
static bool make_channel(int *near, int *far, bool is_pipe)
{
    int ends[2];
    if (is_pipe ? pipe2(ends, O_CLOEXEC) : socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
        return false;
    *near = ends[0];
    *far = fcntl(ends[1], F_DUPFD_CLOEXEC, REPLAY_FD + 1);
    close(ends[1]);
    return *far >= 0 && (!is_pipe || fcntl(*near, F_SETFL, O_NONBLOCK) == 0);
}

struct inferior *inferior_start(struct target *target, const struct symbols *symbols,
                                struct inferior_observer observer, GError **error)
{
    struct inferior *inferior = g_new(struct inferior, 1);
    *inferior = (struct inferior){
        target,
        symbols,
        observer,
        {-1, -1, -1, -1},
        -1,
        -1,
        -1,
        eventfd(0, EFD_CLOEXEC),
        .cancellable = g_cancellable_new(),
        .stop.reason = STOP_TIME,
        .checkpoints = g_array_new(FALSE, FALSE, sizeof(struct checkpoint_record)),
        .transfers = g_array_new(FALSE, FALSE, sizeof(struct transfer_record)),
        .findings = g_ptr_array_new_with_free_func(noted_finding_free),
    };
    struct process_debugger *far = &inferior->far_ends;
    if (inferior->end_signal < 0 || !make_channel(&inferior->live_socket, &far->live, false) ||
        !make_channel(&inferior->replay_socket, &far->replay, false) ||
        !make_channel(&inferior->output, &far->output, true)) {
        fail(error, EXIT_CANNOT_GRADE, "cannot start the program: %s", g_strerror(errno));
        inferior_free(inferior);
        return NULL;
    }
    inferior->thread = g_thread_new("live", run_live, inferior);
    inferior->live = await_start(inferior);
    // From here on, the socket closes with the process.
    if (!inferior->live)
        mourn(inferior);
    close(far->live);
    far->live = -1;
    return inferior;
}

void inferior_free(struct inferior *inferior)
{
    if (!inferior)
        return;
    inferior_end_replay(inferior);
    // While any of its processes has not been waited for, no other group can have that number.
    if (inferior->live && (inferior->thread || inferior->checkpoints->len > 0))
        kill(-inferior->live, SIGKILL);
    g_cancellable_cancel(inferior->cancellable);
    if (inferior->thread)
        g_thread_join(inferior->thread);
    while (inferior->live && (waitpid(-inferior->live, NULL, 0) > 0 || errno == EINTR))
        ;
    const struct process_debugger *far = &inferior->far_ends;
    int descriptors[] = {far->live,
                         far->replay,
                         far->output,
                         inferior->live_socket,
                         inferior->replay_socket,
                         inferior->output,
                         inferior->end_signal};
    for (size_t i = 0; i < G_N_ELEMENTS(descriptors); i++)
        close(descriptors[i]);
    g_object_unref(inferior->cancellable);
    ending_clear(&inferior->ending);
    g_array_unref(inferior->checkpoints);
    g_array_unref(inferior->transfers);
    g_ptr_array_unref(inferior->findings);
    g_free(inferior);
}

static void send_plan(const struct inferior *inferior, const char *text)
{
    const struct debug_module *module = symbols_find_module(inferior->symbols, text);
    code_address address = module ? module->address : 0;
    g_autoptr(GString) plan = g_string_new_len((const char *)&address, sizeof address);
    if (module)
        g_string_append_len(plan, module->marks->data,
                            (gssize)(module->marks->len * sizeof(struct mark)));
    message_send(socket_in_view(inferior), MESSAGE_PLAN, plan->str, plan->len);
}

struct running {
    GString *order;
    GArray *hits;
    bool has_finding;
};

static void send_order(const struct inferior *inferior, const struct running *running)
{
    message_send(socket_in_view(inferior), MESSAGE_RUN, running->order->str, running->order->len);
}

// Returns whether the process has stopped for good.
static bool take_stop(struct inferior *inferior, struct stop *stop, struct running *running)
{
    message_send(socket_in_view(inferior), MESSAGE_HEARD, NULL, 0);
    if (stop->reason == STOP_FINDING && !running->has_finding) {
        send_order(inferior, running);
        return false;
    }
    stop->launch.kernel[sizeof stop->launch.kernel - 1] = '\0';
    inferior->stop = *stop;
    if (!inferior->replay)
        inferior->frontier = *stop;
    if (stop->reason == STOP_FINDING) {
        struct noted_finding *noted = inferior->findings->pdata[inferior->findings->len - 1];
        noted->time = stop->hit.time;
        noted->is_in_launch = stop->launch.serial != 0;
    }
    return true;
}

static bool take_message(struct inferior *inferior, const struct message *message,
                         struct running *running)
{
    if (message->type == MESSAGE_STOP && message->bytes == sizeof(struct stop))
        return take_stop(inferior, message->body, running);
    if (message->type == MESSAGE_MODULE) {
        send_plan(inferior, message->body);
        send_order(inferior, running);
    } else if (message->type == MESSAGE_FINDING) {
        running->has_finding = history_add_finding(inferior, message->body, message->bytes);
    } else if (message->type == MESSAGE_HIT && running->hits) {
        g_array_append_vals(running->hits, message->body,
                            (unsigned)(message->bytes / sizeof(struct hit)));
    } else if (message->type == MESSAGE_CHECKPOINT &&
               message->bytes == sizeof(struct checkpoint_record)) {
        history_add_checkpoint(inferior, message->body);
    } else if (message->type == MESSAGE_TRANSFER &&
               message->bytes == sizeof(struct transfer_record)) {
        history_add_transfer(inferior, message->body);
    }
    return false;
}

static void suspend(struct inferior *inferior)
{
    kill(inferior->live, SIGSTOP);
    inferior->stop = inferior->frontier = (struct stop){STOP_HOST, .hit.time = TIME_OF_END};
}

void inferior_run(struct inferior *inferior, struct run_order order, const GArray *triggers,
                  GArray *hits)
{
    order.is_recording = inferior->is_recording;
    order.trigger_count = triggers ? triggers->len : 0;
    g_autoptr(GString) text = g_string_new_len((const char *)&order, sizeof order);
    if (triggers)
        g_string_append_len(text, triggers->data, (gssize)(triggers->len * sizeof(struct trigger)));
    struct running running = {text, .hits = hits};
    send_order(inferior, &running);
    if (!inferior->replay && inferior->stop.reason == STOP_HOST)
        kill(inferior->live, SIGCONT);

    for (int64_t asked_to_pause = 0;;) {
        struct message message = {0};
        enum arrival arrival = await_message(inferior, &message);
        bool has_stopped = arrival == MESSAGE && take_message(inferior, &message, &running);
        g_free(message.body);
        if (arrival == DEATH)
            mourn(inferior);
        if (has_stopped || arrival == DEATH)
            return;
        if (!asked_to_pause && inferior->observer.attend(inferior->observer.context) != GO_ON) {
            message_send(socket_in_view(inferior), MESSAGE_PAUSE, NULL, 0);
            asked_to_pause = g_get_monotonic_time();
        } else if (asked_to_pause && !inferior->replay && !is_readable(inferior->live_socket) &&
                   g_get_monotonic_time() - asked_to_pause > PATIENCE_MICROSECONDS) {
            suspend(inferior);
            return;
        }
    }
}

GBytes *inferior_ask(struct inferior *inferior, enum message_type type, const struct query *query,
                     GError **error)
{
    if (inferior->stop.reason == STOP_END || inferior->stop.reason == STOP_HOST) {
        fail(error, EXIT_USAGE, "the program %s. 'reverse-next' goes back into its last launch.",
             inferior->stop.reason == STOP_END ? "has ended" : "is in the middle of host code");
        return NULL;
    }
    size_t bytes = offsetof(struct query, code.steps) + query->code.count * sizeof(struct step);
    GBytes *answer = message_send(socket_in_view(inferior), type, query, bytes)
                         ? await_answer(inferior, MESSAGE_REPLY)
                         : NULL;
    if (!answer)
        fail(error, EXIT_CANNOT_GRADE,
             "the program's process does not answer. 'run' starts it again.");
    return answer;
}

struct thread_state inferior_thread(struct inferior *inferior, struct thread_id thread)
{
    g_autoptr(GBytes) answer = thread.launch ? inferior_ask(inferior, MESSAGE_THREAD,
                                                            &(struct query){.thread = thread}, NULL)
                                             : NULL;
    if (!answer || g_bytes_get_size(answer) != sizeof(struct thread_state))
        return (struct thread_state){.status = THREAD_ENDED};
    return *(const struct thread_state *)g_bytes_get_data(answer, NULL);
}

bool inferior_begin_replay(struct inferior *inferior, const struct checkpoint_record *checkpoint)
{
    inferior_end_replay(inferior);
    inferior->replay = checkpoint->process; // until it has answered
    kill(checkpoint->process, REPLAY_SIGNAL);
    inferior->replay = await_start(inferior);
    if (inferior->replay)
        inferior->stop = (struct stop){STOP_TIME, .hit.time = checkpoint->time};
    return inferior->replay;
}

void inferior_end_replay(struct inferior *inferior)
{
    if (!inferior->replay)
        return;
    end_process(inferior->replay);
    // It may not have read its last message, nor we ours.
    char rest[1 << 12];
    while (recv(inferior->far_ends.replay, rest, sizeof rest, MSG_DONTWAIT) > 0 ||
           recv(inferior->replay_socket, rest, sizeof rest, MSG_DONTWAIT) > 0)
        ;
    inferior->replay = 0;
    inferior->stop = inferior->frontier;
}
