// Happens-before between the grids of one launch from the host. A child comes after what its
// parent's thread knew of when it launched it, and after the earlier children in its stream with
// all their descendants. A tail launch comes after all that its parent did or launched before.
//
// Children run depth first, so the epochs of a grid and its descendants are one stretch. The
// running grid and each of its ancestors has a `lineage` entry, which tells whose stretch an epoch
// lies in.
#include "simulator/checkers/race/race.h"

enum { REMEMBERED_CHILDREN = 1 << 16 };

// What a thread knew of when it queued a child.
struct launch_point {
    epoch time;
    epoch block_before, warp_before;
    uint32_t block;
    uint8_t warp, lane;
    bool has_acquired;
};

struct started_child {
    epoch start;
    uint32_t number;
    uint64_t stream;
};

struct lineage {
    struct child order;                 // among its parent's children
    struct launch_point point;          // in its parent
    epoch start;                        // and until `own_start`, the grids whose place it has taken
    bool is_one_thread, has_one_stream; // so far
    epoch own_start, floor;             // all below `floor` happens before it
    ARRAY(struct launch_point) points;
    ARRAY(struct started_child) started;
};

static struct lineage *newest_lineage(struct family_tree *tree)
{
    return &tree->lineage.items[tree->depth];
}

static void enter_depth(struct race_checker *checker, uint32_t depth)
{
    struct family_tree *tree = &checker->tree;
    while (tree->lineage.count <= depth)
        ARRAY_PUSH(tree->lineage, (struct lineage){0});
    tree->depth = depth;
    struct lineage *own = newest_lineage(tree);
    own->points.count = own->started.count = 0;
    own->own_start = checker->now;
    own->has_one_stream = true;
    own->floor = checker->ordered_below;
}

void family_tree_begin(struct race_checker *checker)
{
    enter_depth(checker, 0);
    newest_lineage(&checker->tree)->start = checker->now;
    checker->tree.is_in_child = false;
}

void family_tree_forget(struct family_tree *tree)
{
    static const struct launch_point first = {EPOCH_STEP, .block_before = EPOCH_STEP};
    for (uint32_t depth = 0; depth < tree->lineage.count; depth++) {
        struct lineage *each = &tree->lineage.items[depth];
        each->start = each->own_start = each->floor = EPOCH_STEP;
        each->point = first;
        for (uint32_t i = 0; i < each->points.count; i++)
            each->points.items[i] = first;
        for (uint32_t i = 0; i < each->started.count; i++)
            each->started.items[i].start = EPOCH_STEP;
    }
    for (uint32_t i = 0; i < smaller(tree->child_count, REMEMBERED_CHILDREN); i++)
        tree->children[i].start = EPOCH_STEP;
}

static struct past_operation *child_back(const struct family_tree *tree, uint64_t age)
{
    return &tree->children[(tree->child_count - 1 - age) % REMEMBERED_CHILDREN];
}

struct past_operation *family_tree_running(const struct family_tree *tree)
{
    return tree->is_in_child ? child_back(tree, 0) : NULL;
}

const struct past_operation *history_grid_of(struct race_checker *checker, epoch old)
{
    const struct family_tree *tree = &checker->tree;
    const struct past_operation *operation = history_operation_of(checker, old);
    uint64_t count = smaller(tree->child_count, REMEMBERED_CHILDREN), low = 0, high = count;
    while (low < high) {
        uint64_t age = (low + high) / 2;
        if (child_back(tree, age)->start <= old)
            high = age;
        else
            low = age + 1;
    }
    bool is_in_child = operation && low < count &&
                       child_back(tree, low)->operation.serial == operation->operation.serial;
    return is_in_child ? child_back(tree, low) : operation;
}

// The ancestor in whose stretch an epoch lies, and in that of no later ancestor.
static const struct lineage *ancestor_at(const struct family_tree *tree, epoch old)
{
    const struct lineage *ancestor = &tree->lineage.items[tree->depth];
    while (ancestor->start > old)
        ancestor--;
    return ancestor;
}

static bool is_own(const struct lineage *ancestor, epoch old)
{
    return old < ancestor->started.items[0].start;
}

bool family_tree_is_ancestors(const struct family_tree *tree, epoch old)
{
    return is_own(ancestor_at(tree, old), old);
}

static bool point_covers(const struct launch_point *point, const struct access_record *record,
                         epoch old)
{
    if (old >= point->time)
        return false;
    if (point->has_acquired)
        return true;
    return record->block == point->block &&
           (old < point->block_before ||
            (record->warp == point->warp &&
             (old < point->warp_before || (old & LANE_MASK) == point->lane)));
}

static const struct started_child *sibling_at(const struct lineage *parent, epoch old)
{
    uint32_t low = 0, high = parent->started.count;
    while (high - low > 1) {
        uint32_t middle = (low + high) / 2;
        if (parent->started.items[middle].start <= old)
            low = middle;
        else
            high = middle;
    }
    return &parent->started.items[low];
}

bool family_tree_orders(struct race_checker *checker, epoch old)
{
    const struct family_tree *tree = &checker->tree;
    const struct lineage *ancestor = ancestor_at(tree, old), *heir = ancestor + 1;
    if (old < ancestor->own_start || heir->order.is_tail)
        return true;
    if (is_own(ancestor, old)) {
        if (point_covers(&heir->point, history_record(checker, old), old))
            return true;
    } else {
        const struct started_child *sibling = sibling_at(ancestor, old);
        if ((sibling->stream && sibling->stream == heir->order.stream) ||
            children_are_awaited(heir->order.awaited, sibling->stream, sibling->number))
            return true;
    }
    bool is_forgotten = tree->child_count > REMEMBERED_CHILDREN &&
                        old < child_back(tree, REMEMBERED_CHILDREN - 1)->start;
    const struct past_operation *grid = history_grid_of(checker, old);
    return is_forgotten || !grid || may_have_acquired_from(checker, grid);
}

static void on_child_queued(void *state, const void *event)
{
    struct race_checker *checker = state;
    const struct site *site = event;
    const struct block_order *block = checker->blocks[site->warp->block->slot];
    const struct warp_order *warp = &block->warps[site->warp->index];
    // What an atomic has acquired is not worked out: it is taken to be all that came before. So is
    // a sync of only some lanes, within the warp.
    struct launch_point point = {
        .time = checker->now,
        .block_before = block->barrier,
        .warp_before = warp->has_pairs ? checker->now : warp->synced,
        .block = block->index,
        .warp = (uint8_t)site->warp->index,
        .lane = (uint8_t)first_lane(site->lanes),
        .has_acquired = checker->has_global_atomic || warp->known.acquired || block->known.acquired,
    };
    struct lineage *own = newest_lineage(&checker->tree);
    const struct launch *launch = site->warp->block->launch;
    own->is_one_thread = launch_block_count(launch) == 1 && launch_block_threads(launch) == 1;
    ARRAY_PUSH(own->points, point);
}

static void remember_child(struct race_checker *checker, const struct child *child)
{
    struct family_tree *tree = &checker->tree;
    if (!tree->children)
        tree->children = allocate(REMEMBERED_CHILDREN, sizeof *tree->children);
    struct stream_operation operation = history_operation_of(checker, checker->now)->operation;
    operation.name = child->name;
    operation.place = child->place;
    tree->child_count++;
    *child_back(tree, 0) = (struct past_operation){checker->now, .operation = operation};
    tree->is_in_child = true;
}

// For speed, in the two ways of running large grids one after the other: tail launches, and one
// thread that launches them all into one stream.
static epoch floor_of(struct lineage *parent, const struct child *child, epoch now)
{
    const struct started_child *first = parent->started.count ? parent->started.items : NULL;
    parent->has_one_stream &= child->stream && (!first || first->stream == child->stream);
    bool follows_parent = parent->is_one_thread &&
                          parent->points.items[child->number].time == (first ? first->start : now);
    bool follows_all = child->is_tail || (follows_parent && parent->has_one_stream);
    return follows_all && parent->floor >= parent->start ? now : parent->floor;
}

static void on_child_begin(void *state, const void *event)
{
    struct race_checker *checker = state;
    struct family_tree *tree = &checker->tree;
    const struct child *child = event;
    struct lineage *parent = &tree->lineage.items[child->depth - 1];
    checker->ordered_below = floor_of(parent, child, checker->now);
    checker->operation_start = checker->now;
    checker->may_be_concurrent = true;
    remember_child(checker, child);
    if (child->replaces_parent) {
        enter_depth(checker, child->depth - 1);
        return;
    }
    struct launch_point point = parent->points.items[child->number];
    ARRAY_PUSH(parent->started, (struct started_child){checker->now, child->number, child->stream});
    enter_depth(checker, child->depth);
    struct lineage *own = newest_lineage(tree);
    own->order = *child;
    own->point = point;
    own->start = checker->now;
}

void family_tree_listen(struct race_checker *checker)
{
    events_listen(checker->reporter->events, EVENT_CHILD_QUEUED, on_child_queued, checker);
    events_listen(checker->reporter->events, EVENT_CHILD_BEGIN, on_child_begin, checker);
}
