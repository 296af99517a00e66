#include "core/geometry/map/map.h"
#include "core/geometry/rectangles.h"

#include <string.h>

static int32_t sign_of(int32_t value) {
    return (value > 0) - (value < 0);
}

// Goes one cell on from `end`, away from `inner`, as the next chunk's outline does. The solid is
// on the left if `hand` is 1, and on the right if it is -1.
static struct whole_point block_ghost(const struct window *window, struct whole_point inner,
                                      struct whole_point end, int32_t hand) {
    int32_t x = sign_of(end.x - inner.x), y = sign_of(end.y - inner.y);
    int32_t open_x = hand * y, open_y = -hand * x;
    // Had the cell ahead on the solid side been dug, the outline would have turned round its own.
    bool blocked = DUG != window_cell(window, end.x / SUBCELLS - (x + open_x < 0),
                                      end.y / SUBCELLS - (y + open_y < 0));
    return (struct whole_point){end.x + (blocked ? open_x : x) * SUBCELLS,
                                end.y + (blocked ? open_y : y) * SUBCELLS};
}

static struct whole_point lattice_point(const struct map *map, const int32_t lines[2]) {
    return (struct whole_point){lattice_line(map, 0, lines[0]), lattice_line(map, 1, lines[1])};
}

// Follows the outline through the square beyond `end`.
static struct whole_point smooth_ghost(const struct window *window, struct whole_point inner,
                                       struct whole_point end, int32_t hand) {
    const struct map *map = window->map;
    struct whole_point low = lattice_point(map, window->squares.low);
    struct whole_point high = lattice_point(map, window->squares.high);
    if (!map->apron && (end.x == 0 || end.x == map->size[0] * SUBCELLS || end.y == 0 ||
                        end.y == map->size[1] * SUBCELLS)) // along the map's edge
        return (struct whole_point){end.x + sign_of(end.x - inner.x) * SUBCELLS / 2,
                                    end.y + sign_of(end.y - inner.y) * SUBCELLS / 2};
    size_t side = end.y == high.y ? 0 : end.x == low.x ? 1 : end.y == low.y ? 2 : 3;
    int32_t x = (end.x + SUBCELLS / 2) / SUBCELLS - (side == 1);
    int32_t y = (end.y + SUBCELLS / 2) / SUBCELLS - (side == 2);
    // It leaves by the side at which this stretch of solid corners ends.
    do
        side = (side + (hand > 0 ? 3 : 1)) % 4;
    while (square_corner(window, x, y, hand > 0 ? side : side + 1) != DUG);
    return square_crossing(window, x, y, side);
}

static void place_point(float *out, const struct map_frame *frame, struct whole_point point) {
    out[0] = map_coordinate(frame, 0, point.x);
    out[1] = map_coordinate(frame, 1, point.y);
}

static meshd_outline *place_outlines(struct job *job, struct outlines outlines,
                                     const struct whole_point *points,
                                     const struct map_frame *frame) {
    size_t total = 0;
    for (size_t i = 0; i < outlines.count; i++)
        total += outlines.items[i].count;
    meshd_outline *placed = NEW(job, meshd_outline, outlines.count);
    float *out = NEW(job, float, 2 * total);
    for (size_t i = 0; i < outlines.count; i++) {
        const struct outline *outline = &outlines.items[i];
        placed[i] = (meshd_outline){out, outline->count, outline->closed, outline->hole};
        for (size_t k = 0; k < outline->count; k++, out += 2)
            place_point(out, frame, points[outline->corners[k]]);
    }
    return placed;
}

static void add_ghosts(const struct window *window, const struct outline *outline,
                       const struct whole_point *points, const struct map_frame *frame,
                       float ghosts[4]) {
    for (size_t last = 0; last < 2; last++) {
        struct whole_point end = points[outline->corners[last ? outline->count - 1 : 0]];
        struct whole_point inner = points[outline->corners[last ? outline->count - 2 : 1]];
        place_point(
            ghosts + 2 * last, frame,
            (window->map->smooth ? smooth_ghost : block_ghost)(window, inner, end, last ? 1 : -1));
    }
}

static void add_block_pieces(struct job *job, const struct window *window,
                             const struct map_frame *frame, meshd_mesh *mesh) {
    const int32_t *low = window->own.low;
    struct cell_rows rows = window_rows(window, window->own);
    struct rectangles found = rectangles_of_cells(job, &rows, COVER_SOLID);
    mesh->pieces = NEW(job, meshd_outline, found.count);
    mesh->piece_count = (uint32_t)found.count;
    float *out = NEW(job, float, 8 * found.count);
    for (size_t i = 0; i < found.count; i++) {
        struct rectangle r = found.items[i];
        mesh->pieces[i] = (meshd_outline){out, 4, .closed = true};
        for (size_t k = 0; k < 4; k++, out += 2)
            place_point(out, frame,
                        lattice_point(window->map,
                                      (int32_t[]){low[0] + (corner_x(k) ? r.high : r.low)[0],
                                                  low[1] + (corner_y(k) ? r.high : r.low)[1]}));
    }
}

// The seams close the open outlines, as they are after simplifying.
static struct outlines closed_rings(struct job *job, const struct map_faces *faces,
                                    struct outlines outlines) {
    if (!faces->seams.count)
        return outlines;
    struct links links = {NEW(job, struct link, faces->seams.count + faces->walls.count),
                          faces->seams.count};
    memcpy(links.items, faces->seams.items, links.count * sizeof *links.items);
    for (const struct outline *it = outlines.items; it < outlines.items + outlines.count; it++)
        for (size_t i = !it->closed; i < it->count; i++)
            links.items[links.count++] =
                (struct link){it->corners[(i ? i : it->count) - 1], it->corners[i]};
    return outlines_trace(job, faces->points, links);
}

void map_add_colliders(struct job *job, const struct window *window, const struct map_faces *faces,
                       const struct map_frame *frame, double tolerance, bool convex,
                       meshd_mesh *mesh) {
    const struct map *map = window->map;
    const struct whole_point *points = faces->points.items;
    struct outlines outlines = outlines_trace(job, faces->points, faces->walls);
    if (tolerance > 0 && outlines.count)
        outlines_simplify(job, outlines, points, lattice_point(map, window->squares.low),
                          lattice_point(map, window->squares.high), tolerance);
    mesh->outlines = place_outlines(job, outlines, points, frame);
    mesh->outline_count = (uint32_t)outlines.count;
    for (size_t i = 0; i < outlines.count; i++)
        if (!outlines.items[i].closed)
            add_ghosts(window, &outlines.items[i], points, frame, mesh->outlines[i].ghosts);

    if (convex && map->smooth) {
        struct outlines pieces =
            outlines_convex_pieces(job, closed_rings(job, faces, outlines), points);
        mesh->pieces = place_outlines(job, pieces, points, frame);
        mesh->piece_count = (uint32_t)pieces.count;
    } else if (convex) {
        add_block_pieces(job, window, frame, mesh);
    }
}
