#include "grader/watch/loop.h"

#include <signal.h>

#include "grader/render/style.h"

enum { TICK_MILLISECONDS = 100 };

// A signal handler can be given nothing.
static volatile sig_atomic_t farewell_signal;

static void note_signal(int number)
{
    farewell_signal = number;
}

// The terminal's settings have to be put back before the program ends.
static void catch_farewell_signals(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        struct sigaction before, action = {.sa_handler = note_signal, .sa_flags = SA_RESTART};
        if (sigaction(numbers[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(numbers[i], &action, NULL);
    }
}

bool loop_open(struct loop *loop, GError **error)
{
    *loop = (struct loop){.lab = lab_open(error)};
    if (!loop->lab)
        return false;
    // A screen that is written in one piece does not flicker.
    setvbuf(stdout, NULL, _IOFBF, BUFSIZ);
    catch_farewell_signals();
    loop->keyboard = keyboard_open();
    return true;
}

bool loop_turn(struct loop *loop, int *key)
{
    *key = keyboard_wait(&loop->keyboard, TICK_MILLISECONDS);
    if (*key == KEY_NONE && saves_check(&loop->saves))
        *key = 'r';
    return *key != 'q' && *key != KEY_END && !farewell_signal && !ferror(stdout);
}

void loop_close(struct loop *loop)
{
    status_line_show("");
    keyboard_close(&loop->keyboard);
    saves_close(&loop->saves);
    lab_close(loop->lab);
    // Dying of the signal tells a calling script that it should stop too.
    if (farewell_signal && signal(farewell_signal, SIG_DFL) != SIG_ERR)
        raise(farewell_signal);
}

enum profile_detail loop_detail(const struct tuning *tuning, bool shows_all)
{
    return !shows_all ? PROFILE_KERNELS : tuning ? PROFILE_COSTLY_LINES : PROFILE_ALL_LINES;
}

void loop_print_keys(const char *const *keys)
{
    struct style style = style_for(stdout);
    // Two blanks, so that all of a set's keys fit 80 columns.
    for (size_t i = 0; keys[i]; i += 2)
        printf("%s%s%s%s: %s", i ? "  " : "", style.bold, keys[i], style.plain, keys[i + 1]);
    putchar('\n');
}
