// Turns the signals that end a process into findings at the submission's line.
#include <dlfcn.h>
#include <execinfo.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <ucontext.h>
#include <unistd.h>

#include "grader/asan/start.h"
#include "grader/protocol/channel.h"
#include "grader/worker/worker.h"

enum {
    HANDLER_STACK_BYTES = 512 << 10,
    NULL_ZONE_BYTES = 64 << 10,   // addresses below this are a null pointer plus an index
    STACK_SLACK_BYTES = 64 << 10, // how far below the stack pointer a function may reach
    DEEP_RECURSION = 200,         // calls
    SANITIZED_STACK_FACTOR = 8,
    TICKS_PER_SECOND = 10,
    GROWTH_KIBIBYTES = 256, // in one tick
};

static struct {
    char handler_stack[HANDLER_STACK_BYTES]; // the program's own may be what ran out
    uintptr_t stack_bottom;
    size_t stack_bytes;
    bool has_extended_stack;
    uintptr_t load_address;
    unsigned host_ticks;
    long peak_kibibytes;
    volatile sig_atomic_t is_unwinding;
    sigjmp_buf unwinding_failed;
} signals;

struct registers {
    uintptr_t instruction, stack;
};

static struct registers read_registers(const ucontext_t *context)
{
#if defined(__x86_64__)
    const greg_t *saved = context->uc_mcontext.gregs;
    return (struct registers){(uintptr_t)saved[REG_RIP], (uintptr_t)saved[REG_RSP]};
#elif defined(__aarch64__)
    return (struct registers){context->uc_mcontext.pc, context->uc_mcontext.sp};
#else
#error "The CUDA Toolkit exists for x86-64 and aarch64 only."
#endif
}

// The stack of the code that the signal interrupted.
static void capture_interrupted_stack(struct place *place, uintptr_t instruction)
{
    // Walking a stack that the submission has overwritten can fault in its turn.
    signals.is_unwinding = true;
    if (sigsetjmp(signals.unwinding_failed, true) == 0)
        place_capture_stack(place);
    else
        place->frame_count = 1;
    signals.is_unwinding = false;

    // The frames before the interrupted one are the handler's. That one holds no return address,
    // so the step back into the call, which is right for the others, could leave its line.
    uint64_t interrupted = instruction - signals.load_address;
    uint32_t first = 0;
    while (first < place->frame_count && place->frames[first] != interrupted - 1)
        first++;
    if (first < place->frame_count) {
        place->frame_count -= first;
        memmove(place->frames, place->frames + first, place->frame_count * sizeof *place->frames);
    }
    place->frames[0] = interrupted;
}

static bool is_stack_overflow(uintptr_t address, uintptr_t stack_pointer)
{
    return address + STACK_SLACK_BYTES >= stack_pointer &&
           address < signals.stack_bottom + STACK_SLACK_BYTES &&
           stack_pointer < signals.stack_bottom + STACK_SLACK_BYTES;
}

// AddressSanitizer's margins make small frames several times as large, so a recursion that would
// have fitted gets more room, once. A large array would not have fitted.
static bool extend_stack(void)
{
    void *frames[DEEP_RECURSION];
    struct rlimit limit;
    if (!process_has_shadow() || signals.has_extended_stack ||
        getrlimit(RLIMIT_STACK, &limit) != 0 || backtrace(frames, DEEP_RECURSION) < DEEP_RECURSION)
        return false;
    signals.has_extended_stack = true;
    limit.rlim_cur = signals.stack_bytes * SANITIZED_STACK_FACTOR;
    if (setrlimit(RLIMIT_STACK, &limit) != 0)
        return false;
    signals.stack_bottom -= limit.rlim_cur - signals.stack_bytes;
    return true;
}

static _Noreturn void report_bad_address(const siginfo_t *details, uintptr_t stack_pointer,
                                         const struct place *where)
{
    uintptr_t address = (uintptr_t)details->si_addr;
    // The kernel gives no address for a pointer that is not even a possible one.
    bool is_known = details->si_code > 0 && details->si_code != SI_KERNEL;
    char message[200];
    if (is_known && address < NULL_ZONE_BYTES)
        worker_end_case(FINDING_CRASH, where, "host code used a null pointer",
                        "was this pointer ever set, and did its allocation succeed?");

    if (is_known && is_stack_overflow(address, stack_pointer)) {
        SET_TEXT(message, "host code overflowed its stack of %.0f MiB",
                 (double)signals.stack_bytes / (1 << 20));
        worker_end_case(FINDING_CRASH, where, message,
                        "a large array belongs in malloc(), not in a local variable; and a "
                        "function that calls itself needs a case in which it stops.");
    }
    worker_end_case(FINDING_CRASH, where,
                    "host code used memory that does not belong to it (segmentation fault)",
                    "look for an index out of range, a copy of too many bytes, or a pointer that "
                    "was never set or is already freed.");
}

static bool can_try_again(const siginfo_t *details, const struct place *where)
{
    for (unsigned i = 0; i < MAX_ARGUMENTS; i++)
        if (host_buffer_explain_fault(&cs344_worker.host_buffers[i], i, details->si_addr, where))
            return true;
    enum fault_verdict verdict = backend_explain_fault(details->si_addr, where);
    if (verdict == FAULT_REPORTED) {
        cs344_worker.fatal_signal = details->si_signo;
        worker_stop();
    }
    return verdict == FAULT_RESUME;
}

static _Noreturn void on_interrupt(const struct place *where)
{
    struct finding_record position = {0};
    finding_add_place(&position, where, "the host is here");
    channel_send(RECORD_POSITION, &position, sizeof position);
    worker_stop();
}

// A worker hears of a failed assert() itself. In a whole program, the C library does.
static bool lies_in_assert(const struct place *where)
{
    for (uint32_t i = 0; i < where->frame_count; i++) {
        Dl_info symbol;
        if (dladdr((void *)(uintptr_t)(where->frames[i] + signals.load_address), &symbol) &&
            symbol.dli_sname && strcmp(symbol.dli_sname, "__assert_fail") == 0)
            return true;
    }
    return false;
}

static _Noreturn void on_timeout(const struct place *where)
{
    if (cs344_worker.phase != PHASE_TIMING && backend_explain_timeout())
        worker_stop();
    worker_end_case(
        FINDING_TIMEOUT, where, "host code was still running when time was up",
        "look for a loop whose condition never becomes false, or a recursion that never ends.");
}

static bool has_memory_grown(void)
{
    struct rusage usage = {0};
    getrusage(RUSAGE_SELF, &usage);
    long growth = usage.ru_maxrss - signals.peak_kibibytes;
    signals.peak_kibibytes = usage.ru_maxrss;
    return growth >= GROWTH_KIBIBYTES;
}

// Kernels may be simulated for minutes, so host code has a shorter limit of its own. It is counted
// in processor time, which a busy machine does not stretch. But what a fresh page costs varies a
// hundredfold between virtual machines, so while memory grows, only the limit on memory counts.
static bool has_host_time_left(void)
{
    if (has_memory_grown() || cs344_worker.phase == PHASE_STOPPING ||
        cs344_worker.is_moving_buffers || backend_is_simulating())
        return true;
    return ++signals.host_ticks < cs344_worker.job->host_seconds * TICKS_PER_SECOND;
}

static void on_signal(int number, siginfo_t *details, void *context)
{
    if (number == SIGPROF && has_host_time_left())
        return;
    if (cs344_worker.phase == PHASE_STOPPING)
        worker_stop();
    if (number == SIGINT && !cs344_worker.fatal_signal) {
        cs344_worker.fatal_signal = SIGINT;
        if (backend_interrupt && backend_interrupt())
            return;
    }
    bool is_bad_address = number == SIGSEGV || number == SIGBUS;
    if (signals.is_unwinding && is_bad_address)
        siglongjmp(signals.unwinding_failed, 1);

    struct registers registers = read_registers(context);
    struct place where = {0};
    capture_interrupted_stack(&where, registers.instruction);

    if (is_bad_address && can_try_again(details, &where))
        return;
    if (is_bad_address && is_stack_overflow((uintptr_t)details->si_addr, registers.stack) &&
        extend_stack())
        return;

    cs344_worker.fatal_signal = number;
    switch (number) {
    case SIGSEGV:
    case SIGBUS:
        report_bad_address(details, registers.stack, &where);
    case SIGINT:
        on_interrupt(&where);
    case SIGALRM:
    case SIGXCPU:
    case SIGPROF:
        on_timeout(&where);
    case SIGFPE:
        worker_end_case(FINDING_CRASH, &where, "host code divided an integer by zero",
                        "with a small input, a count such as numElems / blockSize is 0.");
    case SIGABRT:
        if (lies_in_assert(&where))
            worker_report_giving_up(&where, "an assertion failed in host code", "");
        worker_report_giving_up(&where, "the program was aborted",
                                "if you did not call abort(), the C library found its memory "
                                "damaged: look for a write past the end of a host array, or a "
                                "pointer that is freed twice or did not come from malloc().");
    case SIGPIPE:
    case SIGXFSZ:
        worker_end_case(FINDING_CRASH, &where, "the program wrote more output than is allowed",
                        "print less, or only for a small case such as `--case tiny`.");
    default:
        worker_end_case(FINDING_CRASH, &where, "host code reached an illegal instruction",
                        "does a function that should return a value end without `return`?");
    }
}

static void find_stack_and_program(void)
{
    pthread_attr_t attributes;
    void *bottom = NULL;
    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &bottom, &signals.stack_bytes);
        pthread_attr_destroy(&attributes);
    }
    signals.stack_bottom = (uintptr_t)bottom;
    signals.load_address = program_load_address();
}

static void catch_signals(const int *numbers, size_t count)
{
    struct sigaction action = {.sa_sigaction = on_signal,
                               .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART};
    for (size_t i = 0; i < count; i++)
        sigaction(numbers[i], &action, NULL);
}

static void catch_crashes(void)
{
    find_stack_and_program();
    // The first walk of a stack loads a library, which a signal handler could not safely do.
    struct place unused;
    place_capture_stack(&unused);

    stack_t stack = {.ss_sp = signals.handler_stack, .ss_size = sizeof signals.handler_stack};
    sigaltstack(&stack, NULL);
    static const int crashes[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
    catch_signals(crashes, sizeof crashes / sizeof *crashes);
}

static void catch_limits(void)
{
    catch_signals((const int[]){SIGALRM, SIGXCPU}, 2);
    // Blocked signals are inherited from the thread of cs344 that started this process.
    sigset_t none;
    sigemptyset(&none);
    pthread_sigmask(SIG_SETMASK, &none, NULL);
}

void worker_catch_signals(void)
{
    catch_crashes();
    catch_limits();
    static const int others[] = {SIGTRAP, SIGPIPE, SIGXFSZ, SIGPROF};
    catch_signals(others, sizeof others / sizeof *others);

    struct timeval tick = {.tv_usec = 1000000 / TICKS_PER_SECOND};
    if (cs344_worker.job->host_seconds > 0)
        setitimer(ITIMER_PROF, &(struct itimerval){tick, tick}, NULL);
}

void worker_catch_program_signals(bool is_supervised)
{
    catch_crashes();
    if (is_supervised)
        catch_limits();
    // An interpreter that has loaded a library of kernels keeps its own handler.
    struct sigaction before;
    if (sigaction(SIGINT, NULL, &before) == 0 && (before.sa_handler == SIG_DFL || is_supervised))
        catch_signals((const int[]){SIGINT}, 1);
}
