// Reports a submission whose host code ends before the entry point has returned.
#include <signal.h>
#include <stdio.h>

#include "grader/protocol/channel.h"
#include "grader/worker/exceptions.h"
#include "grader/worker/worker.h"

static _Noreturn void send_and_stop(struct finding_record *finding)
{
    // Timed runs only measure: if one goes wrong there is no timing, and the grade stands.
    if (cs344_worker.phase != PHASE_TIMING && cs344_worker.phase != PHASE_STOPPING) {
        finding->ends_case = true;
        channel_send(RECORD_FINDING, finding, sizeof *finding);
    }
    worker_stop();
}

void worker_end_case(enum finding_kind kind, const struct place *where, const char *message,
                     const char *hint)
{
    struct finding_record finding = {
        .kind = kind, .cause_places = 1, .is_in_host_loop = kind == FINDING_TIMEOUT};
    SET_TEXT(finding.message, "%s", message);
    SET_TEXT(finding.hint, "%s", hint);
    finding_add_place(&finding, where, "it was here");
    send_and_stop(&finding);
}

void worker_report_giving_up(const struct place *where, const char *message, const char *hint)
{
    const struct finding_record *refusal = channel_last_refusal();
    if (!refusal)
        worker_end_case(FINDING_CRASH, where, message, hint);
    // Checking for errors is no second mistake: the call that failed is what ended the case.
    struct finding_record cause = *refusal;
    send_and_stop(&cause);
}

static _Noreturn void give_up_here(const char *message, const char *hint)
{
    struct place where = {0};
    place_capture_stack(&where);
    worker_report_giving_up(&where, message, hint);
}

void worker_report_exit(int status)
{
    char message[100];
    SET_TEXT(message, "the program called exit(%d) before your function returned", status);
    give_up_here(message, "your function is one step of a larger program, which needs it to "
                          "return. Anything that it printed first may say why it gave up.");
}

void worker_report_exception(const char *type, const char *what)
{
    cs344_worker.fatal_signal = SIGABRT;
    if (!type)
        give_up_here("the program called std::terminate()", "");
    char message[500];
    SET_TEXT(message, "an exception of type `%.150s` was thrown and never caught%s%s", type,
             *what ? ": " : "", what);
    give_up_here(message, "");
}

// What a failed assert() calls.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
_Noreturn void __wrap___assert_fail(const char *condition, const char *file, unsigned line,
                                    const char *function)
{
    (void)function;
    fprintf(stderr, "%s:%u: assertion failed: %s\n", file, line, condition);
    char message[500];
    SET_TEXT(message, "the assertion `%.400s` failed in host code", condition);
    give_up_here(message, "");
}
