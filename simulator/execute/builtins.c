// The functions that a GPU's driver provides to kernels: printf and assert. The runtime has the
// rest.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "simulator/execute/caller.h"
#include "simulator/execute/warp.h"

// A GPU drops what does not fit its buffer, and so does a set's case. A program's comes out early.
enum { MAX_PRINTED_BYTES = 4 << 20, MAX_TEXT_BYTES = 4096 };

static void peek_text(const struct caller *caller, uint64_t address, char text[MAX_TEXT_BYTES])
{
    caller_peek(caller, address, text, MAX_TEXT_BYTES - 1);
    text[MAX_TEXT_BYTES - 1] = '\0';
}

static void check_printed(const struct caller *caller, uint64_t address, unsigned bytes)
{
    struct warp *warp = caller->warp;
    uint64_t offset = position_on_stack(warp, address);
    if (!warp->machine->is_program || offset > warp->stack_stride ||
        bytes > warp->stack_stride - offset)
        return;
    offset += (uint64_t)caller->lane * warp->stack_stride;
    uint64_t first = region_first_undefined(&warp->stack, offset, bytes);
    if (first == offset + bytes || !region_origin(&warp->stack, first).label)
        return;
    struct undefined_use use = {USE_PRINT, running_site(warp, caller->instruction),
                                region_origin(&warp->stack, first)};
    use.site.lanes = 1U << caller->lane;
    events_report(warp->machine->events, EVENT_UNDEFINED_USE, &use);
}

// The values of a printf lie one after the other, each aligned to its size.
static uint64_t next_value(const struct caller *caller, uint64_t *values, unsigned bytes)
{
    uint64_t value = 0;
    *values = round_up(*values, bytes) + bytes;
    caller_peek(caller, *values - bytes, &value, bytes);
    check_printed(caller, *values - bytes, bytes);
    return value;
}

// `specification` has the flags, width and precision; the rest is added here to suit the value.
static int print_value(const struct caller *caller, uint64_t *values, char *specification,
                       const char *length, char conversion)
{
    FILE *output = caller->warp->machine->output;
    char *end = specification + strlen(specification);
    bool is_integer = strchr("diouxX", conversion);
    snprintf(end, 4, "%s%c", is_integer ? "ll" : "", conversion);
    if (is_integer) {
        unsigned bytes = strchr("lzjt", length[0]) ? 8 : 4;
        uint64_t bits = next_value(caller, values, bytes);
        if (length[0] == 'h')
            bytes = length[1] == 'h' ? 1 : 2;
        return fprintf(output, specification,
                       strchr("di", conversion) ? sign_extend(bits, bytes)
                                                : bits & low_bits(8 * bytes));
    }
    if (conversion == 'c')
        return fprintf(output, specification, (int)next_value(caller, values, 4));
    uint64_t bits = next_value(caller, values, 8);
    if (conversion == 'p')
        return fprintf(output, specification, (void *)(uintptr_t)bits);
    if (conversion == 's') {
        char text[MAX_TEXT_BYTES];
        peek_text(caller, bits, text);
        return fprintf(output, specification, bits ? text : "(null)");
    }
    double number;
    memcpy(&number, &bits, sizeof number);
    return fprintf(output, specification, number);
}

// Prints the conversion at `format`, and returns what follows it.
static const char *print_conversion(const struct caller *caller, const char *format,
                                    uint64_t *values, uint64_t *count)
{
    char specification[80] = "%";
    size_t used = 1;
    const char *at = format + 1;
    for (; *at && strchr("-+ #0123456789.*", *at) && used < 40; at++) {
        *count += *at == '*';
        if (*at == '*')
            used += (size_t)snprintf(specification + used, 16, "%d",
                                     (int)next_value(caller, values, 4));
        else
            specification[used++] = *at;
    }
    const char *length = at;
    at += strspn(at, "hlzjt");
    if (!*at || !strchr("diouxXcspeEfFgGaA", *at)) {
        fputc('%', caller->warp->machine->output);
        return format + (format[1] == '%' ? 2 : 1);
    }
    int printed = print_value(caller, values, specification, length, *at);
    caller->warp->machine->printed_bytes += printed > 0 ? (uint64_t)printed : 0;
    ++*count;
    return at + 1;
}

void machine_flush_output(struct machine *machine)
{
    if (!machine->is_program || !machine->printed_bytes)
        return;
    fclose(machine->output);
    fwrite(machine->printed, 1, machine->printed_length, stdout);
    free(machine->printed);
    machine->output = NULL;
    machine->printed_bytes = machine->bytes_shown_early = 0;
}

static void call_printf(const struct caller *caller)
{
    struct machine *machine = caller->warp->machine;
    uint64_t values = caller_argument(caller, 1), count = 0;
    if (machine->is_program && machine->printed_bytes >= MAX_PRINTED_BYTES) {
        uint64_t shown = machine->bytes_shown_early + machine->printed_bytes;
        machine_flush_output(machine);
        machine->bytes_shown_early = shown;
    }
    if (!machine->output)
        machine->output = machine->is_program
                              ? open_memstream(&machine->printed, &machine->printed_length)
                              : stdout;
    if (machine->output && machine->printed_bytes < MAX_PRINTED_BYTES) {
        char format[MAX_TEXT_BYTES];
        peek_text(caller, caller_argument(caller, 0), format);
        machine->printed_bytes += strlen(format) + 1;
        machine->printer = machine->launch->place;
        for (const char *at = format; *at;) {
            if (*at == '%')
                at = print_conversion(caller, at, &values, &count);
            else
                fputc(*at++, machine->output);
        }
    }
    caller_return(caller, count);
}

// In the words of the driver.
static void print_assertion(const struct caller *caller, const char *condition)
{
    const struct warp *warp = caller->warp;
    const uint32_t *block = warp->block->coordinates;
    uint32_t(*thread)[WARP_SIZE] = warp->machine->thread_indices[warp->id.index];
    char file[MAX_TEXT_BYTES], function[MAX_TEXT_BYTES];
    peek_text(caller, caller_argument(caller, 1), file);
    peek_text(caller, caller_argument(caller, 3), function);
    fprintf(stderr, "%s:%u: %s: block: [%u,%u,%u], thread: [%u,%u,%u] Assertion `%s` failed.\n",
            file, (unsigned)caller_argument(caller, 2), function, block[0], block[1], block[2],
            thread[0][caller->lane], thread[1][caller->lane], thread[2][caller->lane], condition);
}

static void call_assert(const struct caller *caller)
{
    struct warp *warp = caller->warp;
    char condition[MAX_TEXT_BYTES];
    peek_text(caller, caller_argument(caller, 0), condition);
    FOR_EACH_LANE(lane, warp->machine->is_program ? warp->running.lanes : 0)
    print_assertion(&(struct caller){warp, caller->instruction, lane}, condition);
    caller_halt(caller, HALT_ASSERTION, condition);
}

void execute_builtin(struct warp *warp, const struct instruction *instruction, const char *name,
                     uint32_t lanes)
{
    struct machine *machine = warp->machine;
    machine_need_serial_run(machine);
    bool prints = strcmp(name, "vprintf") == 0, asserts = strcmp(name, "__assertfail") == 0;
    machine->watch.has_changed |= !prints;
    FOR_EACH_LANE(lane, lanes)
    {
        const struct caller caller = {warp, instruction, lane};
        if (prints)
            call_printf(&caller);
        else if (asserts)
            call_assert(&caller);
        else if (!machine->call_runtime || !machine->call_runtime(machine->runtime, name, &caller))
            warp_halt(warp, instruction, lanes, HALT_UNSUPPORTED, name);
    }
}
