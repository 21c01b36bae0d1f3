#include "grader/protocol/channel.h"

#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <link.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// From the C++ runtime, which every submission links.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
char *__cxa_demangle(const char *symbol, char *buffer, size_t *length, int *status);

static int (*choose_descriptor)(enum record_type type, const void *body);

void channel_redirect(int (*chooser)(enum record_type type, const void *body))
{
    choose_descriptor = chooser;
}

static void (*observe_finding)(const struct finding_record *finding);

void channel_observe_findings(void (*observer)(const struct finding_record *finding))
{
    observe_finding = observer;
}

int channel_move_aside(int descriptor)
{
    enum { FIRST_PRIVATE_FD = 200 };
    int first = getdtablesize() < 2 * FIRST_PRIVATE_FD ? getdtablesize() / 2 : FIRST_PRIVATE_FD;
    int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, first);
    close(descriptor);
    return moved;
}

static void write_all(int descriptor, const void *data, size_t bytes)
{
    const char *next = data;
    while (bytes > 0) {
        ssize_t written = write(descriptor, next, bytes);
        if (written < 0 && errno == EINTR)
            continue;
        if (written < 0)
            return;
        next += written;
        bytes -= (size_t)written;
    }
}

static struct finding_record last_refusal;
static bool has_refusal;
static uint64_t finding_count;

uint64_t channel_finding_count(void)
{
    return finding_count;
}

const struct finding_record *channel_last_refusal(void)
{
    return has_refusal ? &last_refusal : NULL;
}

static void remember_refusal(const struct finding_record *finding)
{
    bool is_refusal = finding->kind == FINDING_LAUNCH_FAILURE || finding->kind == FINDING_API_ERROR;
    if (is_refusal && finding->severity == SEVERITY_ERROR) {
        last_refusal = *finding;
        has_refusal = true;
    }
}

static struct finding_record standing_excuse;
static bool has_excuse;

void channel_excuse_errors(const struct finding_record *excuse)
{
    has_excuse = excuse;
    if (excuse)
        standing_excuse = *excuse;
}

static const struct launch_record *running_launch;

void channel_set_launch(const struct launch_record *launch)
{
    running_launch = launch;
}

void channel_send(enum record_type type, const void *body, size_t bytes)
{
    if (has_excuse && type == RECORD_FINDING &&
        ((const struct finding_record *)body)->severity == SEVERITY_ERROR)
        body = &standing_excuse;
    struct finding_record in_launch;
    const struct launch_record *launch = running_launch;
    if (launch && type == RECORD_FINDING) {
        in_launch = *(const struct finding_record *)body;
        in_launch.launch = *launch;
        body = &in_launch;
    }
    // A handler that sent its own record in the middle of this one would garble both.
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    struct record_header header = {type, (uint32_t)bytes};
    int descriptor = choose_descriptor ? choose_descriptor(type, body) : RECORDS_FD;
    if (descriptor >= 0) {
        // So would the processes of a program that forks.
        fcntl(descriptor, F_SETLKW, &(struct flock){.l_type = F_WRLCK});
        write_all(descriptor, &header, sizeof header);
        write_all(descriptor, body, bytes);
        fcntl(descriptor, F_SETLK, &(struct flock){.l_type = F_UNLCK});
    }
    finding_count += type == RECORD_FINDING;
    if (type == RECORD_FINDING)
        remember_refusal(body);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (type == RECORD_FINDING && observe_finding)
        observe_finding(body);
}

// The first object that the loader lists is the program itself.
static int note_load_address(struct dl_phdr_info *object, size_t size, void *address)
{
    (void)size;
    *(uintptr_t *)address = object->dlpi_addr;
    return 1;
}

uintptr_t program_load_address(void)
{
    uintptr_t load_address = 0;
    dl_iterate_phdr(note_load_address, &load_address);
    return load_address;
}

void place_capture_stack(struct place *place)
{
    uintptr_t load_address = program_load_address();
    enum { DEEPEST = 256, KEPT_INNER = MAX_HOST_FRAMES / 2 };
    void *returns[DEEPEST];
    uint32_t depth = (uint32_t)backtrace(returns, DEEPEST);
    place->file[0] = '\0';
    place->line = 0;
    place->frame_count = depth < MAX_HOST_FRAMES ? depth : MAX_HOST_FRAMES;
    for (uint32_t i = 0; i < place->frame_count; i++) {
        // A deep stack loses its middle: under Thrust's many layers, the student's are outermost.
        uint32_t from = i < KEPT_INNER ? i : i + depth - place->frame_count;
        // A return address may belong to the next line; the byte before it is part of the call.
        place->frames[i] = (uintptr_t)returns[from] - 1 - load_address;
    }
}

unsigned finding_add_place(struct finding_record *finding, const struct place *place,
                           const char *note, ...)
{
    if (finding->place_count == MAX_PLACES)
        return MAX_PLACES - 1;
    struct place *added = &finding->places[finding->place_count];
    *added = *place;
    va_list values;
    va_start(values, note);
    vsnprintf(added->note, sizeof added->note, note, values);
    va_end(values);
    return finding->place_count++;
}

void text_format(char *text, size_t capacity, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    vsnprintf(text, capacity, format, values);
    va_end(values);
}

char *symbol_demangle(const char *symbol)
{
    // Without the prefix, a C name such as `f` would be read as a type.
    char *name = strncmp(symbol, "_Z", 2) == 0 ? __cxa_demangle(symbol, NULL, NULL, NULL) : NULL;
    return name ? name : strdup(symbol);
}

char *symbol_short_name(const char *symbol)
{
    char *name = symbol_demangle(symbol);
    static const char anonymous[] = "(anonymous namespace)::";
    for (char *found; (found = strstr(name, anonymous));)
        memmove(found, found + strlen(anonymous), strlen(found + strlen(anonymous)) + 1);

    char *start = name;
    int depth = 0;
    for (char *at = name; *at; at++) {
        depth += (*at == '<') - (*at == '>');
        if (depth == 0 && *at == ' ')
            start = at + 1;
        if (depth == 0 && *at == '(') {
            *at = '\0';
            break;
        }
    }
    return memmove(name, start, strlen(start) + 1);
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

bool is_library_kernel(const char *name)
{
    name += starts_with(name, "void ") ? strlen("void ") : 0;
    return starts_with(name, "cub::") || starts_with(name, "thrust::");
}
