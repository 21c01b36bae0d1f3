#include "grader/debugger/expressions/format.h"

#include <inttypes.h>
#include <string.h>

#include "grader/protocol/debug.h"
#include "grader/sets/elements.h"
#include "grader/support/text.h"

enum { MAX_ELEMENTS = 200, LEAST_REPEATS = 10 };

struct printer {
    GString *text;
    struct memory_image image;
    char letter;
    unsigned elements_left;
};

static void print_integer(const struct printer *printer, const struct type *type, uint64_t bits,
                          unsigned width)
{
    GString *text = printer->text;
    int64_t number = (int64_t)(bits << (64 - width)) >> (64 - width);
    char letter = printer->letter;
    for (unsigned i = 0; !letter && type->enumerators && i < type->enumerators->len; i++) {
        const struct enumerator *one = &g_array_index(type->enumerators, struct enumerator, i);
        if ((one->bits ^ bits) << (64 - width) == 0) {
            g_string_append(text, one->name);
            return;
        }
    }
    if (type->kind == KIND_REFERENCE) {
        g_string_append_printf(text, "@0x%" PRIx64, bits);
    } else if (letter == 'x' || (!letter && type->kind == KIND_POINTER)) {
        g_string_append_printf(text, "0x%" PRIx64, bits);
    } else if (letter == 't') {
        for (unsigned bit = g_bit_storage(bits); bit-- > 0;)
            g_string_append_c(text, bits >> bit & 1 ? '1' : '0');
    } else if (!letter && type->is_bool && bits <= 1) {
        g_string_append(text, bits ? "true" : "false");
    } else if (letter == 'd' || (letter != 'u' && type->is_signed)) {
        g_string_append_printf(text, "%" PRId64, number);
    } else {
        g_string_append_printf(text, "%" PRIu64, bits);
    }
    if ((letter == 'c' || (!letter && type->is_character)) && bits < CHAR_MAX &&
        g_ascii_isprint(bits))
        g_string_append_printf(text, " '%c'", (char)bits);
}

static void print_scalar(const struct printer *printer, const struct member *member,
                         uint64_t offset)
{
    const struct type *type = member->type;
    uint64_t bits = 0, defined = 0;
    unsigned width = member->bit_count ? member->bit_count : 8 * (unsigned)type->bytes;
    memcpy(&bits, printer->image.data + offset, type->bytes);
    memcpy(&defined, printer->image.defined + offset, type->bytes);
    uint64_t mask = UINT64_MAX >> (64 - width);
    if (~defined >> member->first_bit & mask) {
        g_string_append(printer->text, UNDEFINED_TEXT);
    } else if (type->kind == KIND_REAL && printer->letter != 'x' && printer->letter != 't') {
        g_autofree char *digits = element_format(type->real, &bits, 0);
        g_string_append(printer->text, digits);
    } else {
        print_integer(printer, type, bits >> member->first_bit & mask, width);
    }
}

static void print_part(struct printer *printer, const struct member *member, uint64_t offset);

static bool are_alike(struct memory_image image, uint64_t a, uint64_t b, uint64_t bytes)
{
    for (uint64_t i = 0; i < bytes; i++)
        if (b + i >= image.bytes || image.defined[a + i] != image.defined[b + i] ||
            (image.data[a + i] ^ image.data[b + i]) & image.defined[a + i])
            return false;
    return true;
}

static void print_array(struct printer *printer, const struct type *type, uint64_t offset)
{
    uint64_t unit = type->target->bytes;
    g_string_append_c(printer->text, '{');
    for (uint64_t i = 0; i < type->count; i++) {
        uint64_t at = offset + i * unit, repeats = 1;
        bool is_beyond = at + MAX(MIN(unit, sizeof(uint64_t)), 1) > printer->image.bytes;
        if (!printer->elements_left || (is_beyond && printer->image.bytes == MAX_READ_BYTES)) {
            g_string_append(printer->text, "...");
            break;
        }
        g_string_append(printer->text, i ? ", " : "");
        if (is_beyond) {
            g_string_append_printf(printer->text, "<%" PRIu64 " out of bounds>", type->count - i);
            break;
        }
        print_part(printer, &(struct member){.type = type->target}, at);
        while (i + repeats < type->count &&
               are_alike(printer->image, at, at + repeats * unit, unit))
            repeats++;
        if (repeats >= LEAST_REPEATS) {
            g_string_append_printf(printer->text, " <repeats %" PRIu64 " times>", repeats);
            i += repeats - 1;
        }
    }
    g_string_append_c(printer->text, '}');
}

static void print_struct(struct printer *printer, const struct type *type, uint64_t offset)
{
    g_string_append_c(printer->text, '{');
    for (unsigned i = 0; i < type->members->len; i++) {
        const struct member *member = &g_array_index(type->members, struct member, i);
        g_string_append(printer->text, i ? ", " : "");
        if (member->name)
            g_string_append_printf(printer->text, "%s = ", member->name);
        print_part(printer, member, offset + member->offset);
    }
    g_string_append_c(printer->text, '}');
}

static void print_part(struct printer *printer, const struct member *member, uint64_t offset)
{
    const struct type *type = member->type;
    if (type->kind == KIND_ARRAY)
        print_array(printer, type, offset);
    else if (type->kind == KIND_STRUCT)
        print_struct(printer, type, offset);
    else if (type->kind == KIND_VOID || !type->bytes || offset + type->bytes > printer->image.bytes)
        g_string_append(printer->text, "...");
    else
        print_scalar(printer, member, offset);
    printer->elements_left -= printer->elements_left > 0 && type->kind < KIND_ARRAY;
}

char *format_memory(const struct type *type, struct memory_image image, char letter)
{
    g_autoptr(GString) text = g_string_new(NULL);
    print_part(&(struct printer){text, image, letter, MAX_ELEMENTS}, &(struct member){.type = type},
               0);
    return text_printable(text->str);
}
