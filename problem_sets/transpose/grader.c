// The mistakes that can be recognised by where a transpose has put the values.
#include <string.h>

#include "grader/sets/compare.h"

enum { IN, OUT };

// Whether every tile has gone to its right place, with its values as they were. That can be told
// only from the tiles that are whole.
static bool has_unturned_tiles(const struct call *call, size_t tile)
{
    const struct argument *in = &call->arguments[IN];
    size_t rows = in->shape[0], columns = in->shape[1];
    for (size_t row = 0; row < rows / tile * tile; row++) {
        for (size_t left = 0; left + tile <= columns; left += tile) {
            size_t moved = (left + row % tile) * rows + row / tile * tile;
            if (memcmp((const float *)call->arguments[OUT].got + moved,
                       (const float *)in->contents + row * columns + left,
                       tile * sizeof(float)) != 0)
                return false;
        }
    }
    return rows >= tile && columns >= tile;
}

bool grader_compare(const struct call *call, struct mismatch *mismatch)
{
    const struct argument *out = &call->arguments[OUT];
    if (compare_exact(out, mismatch))
        return true;
    if (memcmp(out->got, call->arguments[IN].contents, out->count * sizeof(float)) == 0) {
        mismatch_explain(mismatch, "copied",
                         "row r, column c of d_in belongs at c * numRows + r in d_out.",
                         "d_out is a plain copy of d_in");
        return false;
    }
    for (size_t tile = 8; tile <= 64; tile *= 2)
        if (has_unturned_tiles(call, tile))
            mismatch_explain(
                mismatch, "tiles_not_turned",
                "a value that was stored as tile[y][x] is to be read as tile[x][y].",
                "each tile of %zu x %zu is in its right place, but is not transposed itself", tile,
                tile);
    return false;
}
