#include "grader/debugger/control/inferior.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "grader/diagnosis/run.h"
#include "grader/diagnosis/shapes.h"

// docs/debugger.md states the first two.
#define HISTORY_BYTES (UINT64_C(2) << 30)
enum {
    MAX_CHECKPOINTS = 256,
    KEPT_RECENT = 8, // of those in the middle of a launch, which only save time
    MAX_TRANSFERS = 100000,
    POLL_MILLISECONDS = 20,
    PATIENCE_MICROSECONDS = 400000, // a process that takes longer to pause is in host code
};

struct message {
    enum message_type type;
    void *body;
    size_t bytes;
};

static void end_process(pid_t process)
{
    kill(process, SIGKILL);
    while (waitpid(process, NULL, 0) < 0 && errno == EINTR)
        ;
}

static void drop_checkpoint(struct inferior *inferior, unsigned index)
{
    struct checkpoint_record *dropped =
        &g_array_index(inferior->checkpoints, struct checkpoint_record, index);
    end_process(dropped->process);
    inferior->has_lost_history |= index == 0;
    if (index + 1 < inferior->checkpoints->len)
        dropped[1].changed_bytes =
            index == 0
                ? 0
                : MIN(dropped[1].changed_bytes + dropped->changed_bytes, dropped->resident_bytes);
    g_array_remove_index(inferior->checkpoints, index);
}

void inferior_forget_history(struct inferior *inferior)
{
    while (inferior->checkpoints->len > 0)
        drop_checkpoint(inferior, 0);
}

static bool is_history_too_large(const GArray *checkpoints)
{
    uint64_t bytes = 0;
    for (unsigned i = 1; i < checkpoints->len; i++)
        bytes += g_array_index(checkpoints, struct checkpoint_record, i).changed_bytes;
    return checkpoints->len > MAX_CHECKPOINTS || (checkpoints->len > 2 && bytes > HISTORY_BYTES);
}

// The oldest in the middle of a launch, unless only recent ones are; else the oldest launch, if
// there is another.
static unsigned least_needed(const GArray *checkpoints)
{
    const struct checkpoint_record *all = (const struct checkpoint_record *)checkpoints->data;
    unsigned middle = 1;
    while (middle < checkpoints->len && all[middle].begins_launch)
        middle++;
    return middle == 1 || middle + KEPT_RECENT < checkpoints->len ? middle : 0;
}

static void add_checkpoint(struct inferior *inferior, const struct checkpoint_record *record)
{
    if (record->process <= 0) {
        inferior_forget_history(inferior);
        return;
    }
    g_array_append_vals(inferior->checkpoints, record, 1);
    while (is_history_too_large(inferior->checkpoints))
        drop_checkpoint(inferior, least_needed(inferior->checkpoints));
}

static void noted_finding_free(void *noted)
{
    finding_unref(((struct noted_finding *)noted)->finding);
    g_free(noted);
}

// Returns false if the source shows it to be void.
static bool note_finding(struct inferior *inferior, const struct message *message)
{
    struct target *target = inferior->target;
    struct record_header header = {RECORD_FINDING, (uint32_t)message->bytes};
    g_autoptr(GString) stream = g_string_new_len((const char *)&header, sizeof header);
    g_string_append_len(stream, message->body, (gssize)message->bytes);
    struct records records;
    records_parse(&records, stream->str, stream->len);
    struct run run = {target->executable, &(struct process_limits){0}, &(struct process_outcome){0},
                      &records, .argument_names = (const char *const *)target->argument_names};
    struct diagnosis shaped = {.source = target->diagnosis.source, .findings = run_findings(&run)};
    bool stands = records.findings->len == 1 && shaped.findings->len == 1;
    if (stands && shapes_are_wanted(&shaped)) {
        g_autoptr(GPtrArray) ptx = g_ptr_array_new();
        for (unsigned i = 0; i < inferior->symbols->modules->len; i++)
            g_ptr_array_add(ptx,
                            ((struct debug_module *)inferior->symbols->modules->pdata[i])->text);
        shapes_add(&shaped, ptx);
    }
    if (stands) {
        struct noted_finding noted = {.record =
                                          g_array_index(records.findings, struct finding_record, 0),
                                      .finding = g_ptr_array_steal_index(shaped.findings, 0)};
        g_ptr_array_add(inferior->findings, g_memdup2(&noted, sizeof noted));
    }
    g_ptr_array_unref(shaped.findings);
    records_clear(&records);
    return stands;
}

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

static void add_transfer(struct inferior *inferior, struct transfer_record *record)
{
    record->call[sizeof record->call - 1] = '\0';
    record->frame_count = MIN(record->frame_count, MAX_HOST_FRAMES);
    if (inferior->transfers->len == MAX_TRANSFERS) {
        g_array_remove_range(inferior->transfers, 0, MAX_TRANSFERS / 2);
        inferior->has_lost_history = true;
    }
    g_array_append_vals(inferior->transfers, record, 1);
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
        running->has_finding = note_finding(inferior, message);
    } else if (message->type == MESSAGE_HIT && running->hits) {
        g_array_append_vals(running->hits, message->body,
                            (unsigned)(message->bytes / sizeof(struct hit)));
    } else if (message->type == MESSAGE_CHECKPOINT &&
               message->bytes == sizeof(struct checkpoint_record)) {
        add_checkpoint(inferior, message->body);
    } else if (message->type == MESSAGE_TRANSFER &&
               message->bytes == sizeof(struct transfer_record)) {
        add_transfer(inferior, message->body);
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
