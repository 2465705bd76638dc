#include "policy/quota/class_tree.h"

#include <assert.h>

/* By higher priority, then by the first job. */
static bool goes_before(const struct equivalence_class *a, const struct equivalence_class *b)
{
    return a->priority != b->priority ? a->priority > b->priority : queued_before(a->first, b->first);
}

static void set_all_inadmissible(struct equivalence_class *top, uint64_t requeue)
{
    if (top) {
        top->subtree.counted_in = requeue;
        top->subtree.inadmissible = top->subtree.count;
    }
}

/* Comes before any change of the links below `top`. */
static void push_down(struct equivalence_class *top, uint64_t requeue)
{
    if (active_in_subtree(top, requeue))
        return;
    top->inadmissible_in = requeue;
    set_all_inadmissible(top->left, requeue);
    set_all_inadmissible(top->right, requeue);
}

static void sum_up_least(const struct class_tree *tree, struct equivalence_class *top)
{
    const int64_t *left = top->left ? top->left->subtree.least : top->least;
    const int64_t *right = top->right ? top->right->subtree.least : top->least;
    for (uint32_t at = 0; at < tree->cell_count; at++) {
        const int64_t below = left[at] < right[at] ? left[at] : right[at];
        top->subtree.least[at] = below < top->least[at] ? below : top->least[at];
    }
}

static struct equivalence_class *sum_up(const struct class_tree *tree, struct equivalence_class *top)
{
    const uint64_t requeue = *tree->requeue;
    const struct equivalence_class *left = top->left, *right = top->right;
    struct class_subtree *sum = &top->subtree;
    sum->count = 1 + (left ? left->subtree.count : 0) + (right ? right->subtree.count : 0);
    sum->inadmissible = sum->count - (top->inadmissible_in != requeue) - active_in_subtree(left, requeue) -
                        active_in_subtree(right, requeue);
    sum->counted_in = requeue;
    sum->groups = top->group_bit | (left ? left->subtree.groups : 0) | (right ? right->subtree.groups : 0);
    sum->lowest_priority = right ? right->subtree.lowest_priority : top->priority;
    if (sum->least)
        sum_up_least(tree, top);
    return top;
}

/* ---- Changing the tree ---- */

/* Divides a subtree into the classes that go before `at` and the others. */
static void split(const struct class_tree *tree, struct equivalence_class *top, const struct equivalence_class *at,
                  struct equivalence_class **before, struct equivalence_class **after)
{
    if (!top) {
        *before = *after = NULL;
        return;
    }
    push_down(top, *tree->requeue);
    if (goes_before(top, at)) {
        *before = top;
        split(tree, top->right, at, &top->right, after);
    } else {
        *after = top;
        split(tree, top->left, at, before, &top->left);
    }
    sum_up(tree, top);
}

static struct equivalence_class *join(const struct class_tree *tree, struct equivalence_class *before,
                                      struct equivalence_class *after)
{
    if (!before || !after)
        return before ? before : after;
    struct equivalence_class *top = before->heap_key > after->heap_key ? before : after;
    push_down(top, *tree->requeue);
    if (top == before)
        top->right = join(tree, top->right, after);
    else
        top->left = join(tree, before, top->left);
    return sum_up(tree, top);
}

static struct equivalence_class *insert_below(const struct class_tree *tree, struct equivalence_class *top,
                                              struct equivalence_class *class)
{
    if (!top || class->heap_key > top->heap_key) {
        split(tree, top, class, &class->left, &class->right);
        return sum_up(tree, class);
    }
    push_down(top, *tree->requeue);
    struct equivalence_class **side = goes_before(class, top) ? &top->left : &top->right;
    *side = insert_below(tree, *side, class);
    return sum_up(tree, top);
}

void class_tree_insert(struct class_tree *tree, struct equivalence_class *class)
{
    tree->root = insert_below(tree, tree->root, class);
}

static struct equivalence_class *remove_below(const struct class_tree *tree, struct equivalence_class *top,
                                              const struct equivalence_class *class)
{
    assert(top);
    push_down(top, *tree->requeue);
    if (top == class)
        return join(tree, top->left, top->right);
    struct equivalence_class **side = goes_before(class, top) ? &top->left : &top->right;
    *side = remove_below(tree, *side, class);
    return sum_up(tree, top);
}

void class_tree_remove(struct class_tree *tree, struct equivalence_class *class)
{
    tree->root = remove_below(tree, tree->root, class);
}

/* ---- Active and inadmissible classes ---- */

bool class_tree_is_active(const struct class_tree *tree, const struct equivalence_class *class)
{
    for (const struct equivalence_class *top = tree->root; active_in_subtree(top, *tree->requeue);
         top = goes_before(class, top) ? top->left : top->right)
        if (top == class)
            return class->inadmissible_in != *tree->requeue;
    return false;
}

static void count_inadmissible(struct equivalence_class *top, uint64_t requeue, uint32_t more)
{
    top->subtree.inadmissible = top->subtree.count - active_in_subtree(top, requeue) + more;
    top->subtree.counted_in = requeue;
}

void class_tree_set_inadmissible(struct class_tree *tree, struct equivalence_class *class)
{
    if (!class_tree_is_active(tree, class))
        return;
    for (struct equivalence_class *top = tree->root; top != class;
         top = goes_before(class, top) ? top->left : top->right)
        count_inadmissible(top, *tree->requeue, 1);
    count_inadmissible(class, *tree->requeue, 1);
    class->inadmissible_in = *tree->requeue;
}

void class_tree_set_first_inadmissible(struct class_tree *tree, uint64_t count)
{
    const uint64_t requeue = *tree->requeue;
    struct equivalence_class *top = tree->root;
    while (count && count < active_in_subtree(top, requeue)) {
        const uint32_t on_the_left = active_in_subtree(top->left, requeue);
        count_inadmissible(top, requeue, (uint32_t)count);
        if (count <= on_the_left) {
            top = top->left;
            continue;
        }
        set_all_inadmissible(top->left, requeue);
        count -= on_the_left + (top->inadmissible_in != requeue);
        top->inadmissible_in = requeue;
        top = top->right;
    }
    if (count)
        set_all_inadmissible(top, requeue);
}

/* ---- Searching ---- */

struct equivalence_class *class_tree_first_active(const struct class_tree *tree)
{
    const uint64_t requeue = *tree->requeue;
    if (!class_tree_active(tree))
        return NULL;
    for (struct equivalence_class *top = tree->root;;) {
        if (active_in_subtree(top->left, requeue))
            top = top->left;
        else if (top->inadmissible_in == requeue)
            top = top->right;
        else
            return top;
    }
}

struct equivalence_class *class_tree_first_of(const struct class_tree *tree, uint64_t groups, uint32_t *ahead)
{
    *ahead = 0;
    for (struct equivalence_class *top = tree->root; top;) {
        if (top->left && top->left->subtree.groups & groups) {
            top = top->left;
            continue;
        }
        *ahead += top->left ? top->left->subtree.count : 0;
        if (top->group_bit & groups)
            return top;
        ++*ahead;
        top = top->right;
    }
    return NULL;
}

static bool passes(const struct class_filter *filter, uint64_t groups, int32_t lowest_priority)
{
    return groups & filter->groups & (lowest_priority <= filter->low_priority ? UINT64_MAX : ~filter->low_groups);
}

struct tree_search {
    struct class_filter *filter;
    uint64_t requeue, enough;
    uint32_t refused;
};

/* No class of the subtree has a priority above `highest`. Returns whether the search is over. */
static bool find_below(struct tree_search *search, struct equivalence_class *top, int32_t highest)
{
    struct class_filter *filter = search->filter;
    for (uint32_t active; (active = active_in_subtree(top, search->requeue)); top = top->right) {
        if (!passes(filter, top->subtree.groups, top->subtree.lowest_priority) ||
            (filter->admits && !filter->admits(filter, top->subtree.least, highest))) {
            search->refused += active;
            break;
        }
        if (top->left && find_below(search, top->left, highest))
            return true;
        highest = top->priority;
        if (top->inadmissible_in == search->requeue)
            continue;
        if ((passes(filter, top->group_bit, top->priority) && filter->accepts(filter, top)) ||
            ++search->refused >= search->enough)
            return true;
    }
    return false;
}

uint32_t class_tree_count_refused(const struct class_tree *tree, struct class_filter *filter, uint64_t enough)
{
    struct tree_search search = {.filter = filter, .enough = enough, .requeue = *tree->requeue};
    find_below(&search, tree->root, INT32_MAX);
    return search.refused;
}
