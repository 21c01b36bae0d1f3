// What the PTX of a -G build says of the user's device code: its statements, calls and variables.
//
//   symbols.c  the modules, and where a breakpoint goes
//   plan.c     the marks of a module, at which its statements begin
//   slots.c    those that follow the variables in registers
//   dropped.c  those for assignments that the compiler has left out
//   frames.c   the calls that a thread is in, and the names that each can see
#pragma once

#include "grader/compile/source.h"
#include "grader/debugger/symbols/types.h"
#include "grader/protocol/debug.h"

// From an offset on, up to the next of these.
struct line_entry {
    uint32_t offset;
    const struct source_file *file; // NULL if it is not the user's
    unsigned line;
};

// One that has some of the user's lines.
struct device_function {
    const struct debug_module *module;
    uint32_t start, end;
    Dwarf_Die die;
    GArray *lines; // struct line_entry
};

struct statement {
    code_address address;
    const struct source_file *file;
    unsigned line;
    Dwarf_Die function; // the innermost, which may be an inlined call
    bool begins_loop;   // a jump back leads here
};

struct debug_module {
    char *text;
    code_address address;
    struct debug_info *info; // or NULL
    GArray *functions;       // struct device_function, in order
    GArray *marks;           // struct mark
    GHashTable *slots;       // by the address of a variable's DIE, counted from 1
};

struct symbols {
    const struct source *source;
    GPtrArray *modules;
    GArray *statements; // in the order of their addresses
    GPtrArray *files;   // that have any
    struct types types;
    // What macros.c keeps.
    char *directives;
    GHashTable *expansions; // by the place and the text
};

// Of all the PTX in an executable.
struct symbols *symbols_read(const char *program, const struct source *source, GError **error);
void symbols_free(struct symbols *symbols);

// NULL if it came from elsewhere.
const struct debug_module *symbols_find_module(const struct symbols *symbols, const char *text);

enum { BITS_OF_LINE = 22 };

// As struct mark has it.
uint32_t symbols_line_key(struct symbols *symbols, const struct source_file *file, unsigned line);

static inline unsigned key_line(uint32_t key)
{
    return key & ((1U << BITS_OF_LINE) - 1);
}

// The user's file that a path, or the end of one, means.
const struct source_file *symbols_find_file(const struct symbols *symbols, const char *name,
                                            GError **error);

// Each returns the struct statement of every copy that the compiler has made, or NULL. A line
// without code stands for the next in its function that has some.
GArray *symbols_at_line(const struct symbols *symbols, const struct source_file *file,
                        unsigned line, GError **error);
GArray *symbols_at_function(const struct symbols *symbols, const char *name, GError **error);

// One that is read where the launch has put it. If the source assigns it all the same, it has a
// slot too, which holds 0 until its value is lost.
static inline bool is_kernel_parameter(Dwarf_Die *variable)
{
    enum { PARAMETER_SPACE = 7 };
    return die_number(variable, DW_AT_address_class, 0) == PARAMETER_SPACE;
}

// plan.c
void module_plan(struct symbols *symbols, struct debug_module *module);

// frames.c

// A call of one of the user's functions, inlined or not.
struct call_frame {
    const struct debug_module *module;
    unsigned real_call; // which of the thread's real ones it lies in, from the innermost
    uint32_t depth;     // as struct hit has it
    const struct source_file *file;
    unsigned line;
    GArray *scopes; // Dwarf_Die: the function, and then its blocks
};

// Of struct call_frame, innermost first.
GArray *frames_of(const struct symbols *symbols, const struct thread_state *thread);
Dwarf_Die *frame_function(const struct call_frame *frame);
char *function_name(Dwarf_Die *function);

// Of Dwarf_Die: those that have been declared by the frame's line, and are not hidden by others.
GArray *frame_variables(const struct call_frame *frame, int tag);

struct declaration_site {
    const struct debug_module *module;
    Dwarf_Die die, parent;
    bool is_ambiguous; // another fits as well
};

// A variable or an enumerator, or with `wants_type` a type. The second also looks outside the
// function, and its `frame` may be NULL.
bool frame_look_up(const struct call_frame *frame, const char *name, bool wants_type,
                   struct declaration_site *found);
bool symbols_look_up(const struct symbols *symbols, const struct call_frame *frame,
                     const char *name, bool wants_type, struct declaration_site *found);
