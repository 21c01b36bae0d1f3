// A finding shows where a mistake did harm, which is often not where it was made. A few slips can
// be seen in the source itself. None is ever a finding, since it may be meant or harmless: it only
// explains one that it can have brought about.
#pragma once

#include "grader/compile/tokens.h"
#include "grader/diagnosis/finding.h"

enum slip_effect {
    SPOILS_INDEX,    // whatever is computed from it reaches the wrong elements
    SHORTENS_BUFFER, // of an allocation
    UNSHARES,        // threads each have their own of a variable that they mean to share
    LEAVES_UNSET,    // a variable
    LOSES_WARPS,     // only the output shows it
    RACES_TO_UPDATE, // a race between this line and the one that reads the old value
};

enum { MAX_DEPTH = 3 };    // of variables and calls that are followed
enum { UPDATE_LINES = 3 }; // between the read and the store of an update

struct slip {
    enum slip_effect effect;
    const struct token *token; // where it is; of a variable that is not shared or set, its name
    char *note, *hint;
    bool suits_square_launch; // it is right where a grid has as many blocks as a block has threads
};

// If the source shows the slip behind a finding, adds its line and replaces the hint. `kernels` are
// the struct kernel_record of the run.
void slips_explain(struct finding *finding, const struct source *source, const GArray *kernels);

// Each of these looks at one token in a function, and fills in `slip` if it returns true.

// index_slips.c
bool slip_in_thread_index(const struct tokens *tokens, const struct token *token,
                          struct slip *slip);
bool slip_in_row_length(const struct tokens *tokens, const struct token *token, struct slip *slip);
bool slip_in_size(const struct tokens *tokens, const struct token *token, struct slip *slip);

// variable_slips.c
bool slip_in_declaration(const struct tokens *tokens, const struct token *token, struct slip *slip);
bool slip_in_start_value(const struct tokens *tokens, const struct token *token, struct slip *slip);
bool slip_in_warp_leader(const struct tokens *tokens, const struct token *token, struct slip *slip);
bool slip_in_update(const struct tokens *tokens, const struct token *token, struct slip *slip);
