// Squares of one material merge into rectangles. Each rectangle also takes its neighbours' corners
// as its own, so there are no T-junctions.
#include "core/geometry/map/map_builder.h"

#include <string.h>

static void mark(struct builder *b, size_t x, size_t y) {
    b->marks[y * b->words + x / 64] |= 1ULL << x % 64;
}

// A smooth square of one material has that of the cell at its upper right, which has its numbers.
static uint8_t material_at(const struct builder *b, ptrdiff_t x, ptrdiff_t y) {
    return window_cell(b->window, b->x + (int32_t)x, b->y + (int32_t)y);
}

static struct rectangles smooth_rectangles(struct builder *b, size_t *mixed_count) {
    size_t words = mask_words(b->width);
    uint64_t *ones = NEW(b->job, uint64_t, words);
    // Neighbours share corners, so those of one material have the same.
    memset(ones, 0xff, words * sizeof *ones);
    b->even = NEW(b->job, uint64_t, words * b->height);
    for (size_t y = 0; y < b->height; y++) {
        const uint8_t *row =
            b->window->cells + window_index(b->window, b->x - 1, b->y - 1 + (int32_t)y);
        uint64_t *even = b->even + y * words;
        b->job->kernels->map->even_squares(even, row, row + b->window->stride, b->width);
        for (size_t word = 0; word < words; word++) {
            *mixed_count += bit_count(mixed_squares(b, word, y));
        }
    }
    job_poll(b->job);
    struct rectangles found = rectangles_of_masks(
        b->job, &(struct rectangle_masks){b->even, ones, ones, words, b->height});
    size_t count = found.count;
    found.count = 0;
    for (const struct rectangle *r = found.items; r < found.items + count; r++)
        if (b->back_wall || material_at(b, r->low[0], r->low[1]) != DUG)
            found.items[found.count++] = *r;
    return found;
}

// ---- Points

static void mark_mixed_squares(struct builder *b) {
    for (size_t y = 0; y < b->height; y++) {
        uint64_t *row = b->marks + y * b->words, before = 0;
        for (size_t word = 0; word < b->words; word++) {
            uint64_t mixed = 64 * word < b->width ? mixed_squares(b, word, y) : 0;
            row[word] |= mixed | mixed << 1 | before;
            row[word + b->words] |= mixed | mixed << 1 | before;
            before = mixed >> 63;
        }
    }
}

// A wall along the chunk's border ends where the cells beyond it change.
static void mark_border(struct builder *b, bool every_point) {
    if (b->window->map->smooth && !every_point)
        return;
    ptrdiff_t width = (ptrdiff_t)b->width, height = (ptrdiff_t)b->height;
    for (ptrdiff_t far = 0; far < 2; far++) {
        ptrdiff_t inside = far * (height - 1), outside = far ? height : -1;
        for (ptrdiff_t x = 1; x < width; x++)
            if (every_point || (!material_at(b, x - 1, outside) != !material_at(b, x, outside) &&
                                material_at(b, x, inside)))
                mark(b, (size_t)x, (size_t)(far * height));
        inside = far * (width - 1), outside = far ? width : -1;
        for (ptrdiff_t y = 1; y < height; y++)
            if (every_point || (!material_at(b, outside, y - 1) != !material_at(b, outside, y) &&
                                material_at(b, inside, y)))
                mark(b, (size_t)(far * width), (size_t)y);
    }
}

// Leaves room for `spare` more points.
static void number_points(struct builder *b, size_t spare) {
    size_t words = b->words * (b->height + 1), count = 0;
    b->ranks = NEW(b->job, uint32_t, words);
    for (size_t word = 0; word < words; word++) {
        b->ranks[word] = (uint32_t)count;
        count += bit_count(b->marks[word]);
    }
    struct whole_point *point = NEW(b->job, struct whole_point, count + spare);
    b->faces.points = (struct whole_points){point, count};
    const struct map map = *b->window->map;
    size_t column_words = mask_words(b->height + 1);
    b->column_marks = NEW_ZEROED(b->job, uint64_t, (b->width + 1) * column_words);
    for (size_t y = 0; y <= b->height; y++) {
        int32_t line = lattice_line(&map, 1, b->y + (int32_t)y);
        for (size_t word = 0; word < b->words; word++) {
            for (uint64_t bits = b->marks[y * b->words + word]; bits; bits &= bits - 1) {
                size_t x = 64 * word + lowest_bit(bits);
                *point++ = (struct whole_point){lattice_line(&map, 0, b->x + (int32_t)x), line};
                b->column_marks[x * column_words + y / 64] |= 1ULL << y % 64;
            }
        }
    }
}

// ---- Rectangles

// The next marked row above y in column x. There must be one.
static size_t mark_above(const struct builder *b, size_t x, size_t y) {
    const uint64_t *column = b->column_marks + x * mask_words(b->height + 1);
    size_t word = y / 64;
    uint64_t bits = column[word] & ~1ULL << y % 64;
    while (!bits)
        bits = column[++word];
    return 64 * word + lowest_bit(bits);
}

// Lists a rectangle's points counter-clockwise, the first again at the end. The points along a
// row have consecutive numbers.
static void list_ring(struct builder *b, struct rectangle r, size_t starts[5]) {
    size_t left = r.low[0], right = r.high[0], bottom = r.low[1], top = r.high[1], count = 0;
    uint32_t *ring = b->ring;
    starts[0] = 0;
    for (uint32_t point = point_at(b, left, bottom), end = point_at(b, right, bottom);
         point <= end;)
        ring[count++] = point++;
    starts[1] = count - 1;
    for (size_t y = bottom; (y = mark_above(b, right, y)) < top;)
        ring[count++] = point_at(b, right, y);
    starts[2] = count;
    for (uint32_t point = point_at(b, right, top) + 1, end = point_at(b, left, top); point > end;)
        ring[count++] = --point;
    starts[3] = count - 1;
    for (size_t y = bottom; (y = mark_above(b, left, y)) < top;)
        ring[count++] = point_at(b, left, y);
    for (size_t low = starts[3] + 1, high = count - 1; low < high; low++, high--) {
        uint32_t lower = ring[low];
        ring[low] = ring[high], ring[high] = lower;
    }
    starts[4] = count;
    ring[count] = ring[0];
}

static void add_rectangle(struct builder *b, struct rectangle r) {
    uint8_t material = material_at(b, r.low[0], r.low[1]);
    const uint32_t *ring = b->ring;
    size_t starts[5];
    list_ring(b, r, starts);
    // Each half is two fans, whose hubs lie off the side that they span, so none is flat.
    for (size_t side = 0; side < 4; side += 2) {
        size_t first = starts[side], past_corner = starts[side + 1] + 1;
        add_fan(&b->faces, ring[past_corner], ring + first, past_corner - 1 - first, material);
        add_fan(&b->faces, ring[first], ring + past_corner, starts[side + 2] - past_corner,
                material);
    }
    for (size_t side = 0; material != DUG && side < 4; side++) {
        bool on_border = is_on_border(b, r, side);
        for (size_t i = starts[side]; i < starts[side + 1]; i++)
            add_side_step(b, side, on_border, ring + i, material);
    }
}

static void make_room(struct builder *b, size_t point_count) {
    struct map_faces *faces = &b->faces;
    size_t border = 2 * (b->width + b->height);
    // Euler's formula bounds the triangles. Two walls leave a point only between blocks.
    size_t triangles = 2 * point_count, walls = point_count * (b->window->map->smooth ? 1 : 2);
    faces->triangles = NEW(b->job, uint32_t, 3 * triangles);
    faces->triangle_materials = NEW(b->job, uint8_t, triangles);
    faces->walls.items = NEW(b->job, struct link, walls);
    faces->wall_materials = NEW(b->job, uint8_t, walls);
    faces->seams.items = NEW(b->job, struct link, smaller(2 * border, point_count));
    b->ring = NEW(b->job, uint32_t, smaller(border, point_count) + 1);
}

static size_t mesh_triangles(const struct map_faces *faces, const struct map_style *style) {
    size_t count = faces->triangle_count + (style->frame.depth > 0 ? 2 * faces->walls.count : 0);
    for (size_t i = 0; style->rear && i < faces->triangle_count; i++)
        count += faces->triangle_materials[i] != DUG;
    return count;
}

struct map_faces map_faces(struct job *job, const struct window *window,
                           const struct map_style *style) {
    const struct cell_box *box = &window->squares;
    struct builder b = {job,
                        window,
                        style->back_wall,
                        box->low[0],
                        box->low[1],
                        (size_t)(box->high[0] - box->low[0]),
                        (size_t)(box->high[1] - box->low[1])};
    size_t mixed = 0;
    struct rectangles rectangles =
        window->map->smooth
            ? smooth_rectangles(&b, &mixed)
            : rectangles_of_bytes(job, window->cells + window_index(window, b.x, b.y), b.width,
                                  b.height, (size_t)window->stride,
                                  b.back_wall ? COVER_ALL : COVER_MATERIALS);
    size_t at_least = 2 * rectangles.count + mixed;
    job_limit_triangles(job, at_least);

    b.words = mask_words(b.width + 1);
    b.marks = NEW_ZEROED(job, uint64_t, (b.height + 1) * b.words);
    for (const struct rectangle *r = rectangles.items; r < rectangles.items + rectangles.count; r++)
        for (size_t k = 0; k < 4; k++)
            mark(&b, (k & 1 ? r->high : r->low)[0], (k >> 1 ? r->high : r->low)[1]);
    mark_border(&b, style->stitch);
    if (mixed)
        mark_mixed_squares(&b);
    size_t crossings = smaller(4 * mixed, 2 * mixed + b.width + b.height);
    number_points(&b, crossings);
    make_room(&b, b.faces.points.count + crossings);

    for (size_t i = 0; i < rectangles.count; i++) {
        add_rectangle(&b, rectangles.items[i]);
        if (i % 16384 == 16383)
            job_poll(job);
    }
    if (mixed)
        map_add_mixed_squares(&b);
    job_limit_triangles(job, mesh_triangles(&b.faces, style) - at_least);
    return b.faces;
}
