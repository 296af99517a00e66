// Builds `dig`. Each chunk copies the cells in its reach and replays the edits that overlap them,
// so one that is not returned costs nothing.
#include "core/base/decimal.h"
#include "core/base/writer.h"
#include "core/generators/dig.h"
#include "core/geometry/map/map_source.h"
#include "core/mesh/mesh.h"

#include <string.h>

enum {
    CELLS_WORTH_THREADS = 1 << 16,
    SCRATCH_BLOCK = 3 << 20,
    WIDEST_TOLERANCE = 8, // cells; the time to simplify grows with it
    FAR_REPEATS = 1024,   // float32 still tells the texels apart
};

struct chunk {
    uint32_t number;
    uint32_t first_edit, edit_count; // in the plan's `edit_order`
};

struct plan {
    const struct dig *dig;
    struct map map;
    struct map_style style;
    struct chunk *chunks;
    size_t chunk_count;
    uint32_t *edit_order;
    meshd_mesh *meshes;
};

// All chunks share one origin, so that the points on their borders have equal bits.
static struct map_frame frame_of(const struct dig *dig, bool mirrored) {
    double cell_size = as_typed(dig->cell_size), texture_size = as_typed(dig->texture_size);
    struct map_frame frame = {.scale = cell_size / SUBCELLS,
                              .uv_scale = cell_size / SUBCELLS / texture_size,
                              .depth = dig->depth,
                              .uv_depth = (float)(dig->depth / texture_size),
                              .mirrored = mirrored};
    // Only an offset so far out that float32 would blur the cells goes into the origin.
    double far = ldexp(1, ilogb(cell_size) + 12);
    for (size_t axis = 0; axis < 2; axis++) {
        double corner = dig->offset[axis] * cell_size;
        frame.shift[axis] = (double)dig->offset[axis] * SUBCELLS;
        frame.origin[axis] = trunc(corner / far) * far + 0.0;
        frame.uv_shift[axis] = fmod(corner / texture_size, FAR_REPEATS);
    }
    return frame;
}

// Runs its statement with `number` set to each chunk that a brush may touch.
#define EACH_CHUNK_NEAR(brush, map, number)                                                        \
    for (struct cell_box near = (brush)->chunks; near.low[1] < near.high[1]; near.low[1]++)        \
        for (int32_t row = near.low[1] * (map)->chunks[0], (number) = row + near.low[0];           \
             (number) < row + near.high[0]; (number)++)

// Returns, for each chunk of the map, one more than its place in the plan, or 0.
static uint32_t *choose_chunks(struct job *job, struct plan *plan) {
    const struct map *map = &plan->map;
    size_t total = (size_t)map->chunks[0] * (size_t)map->chunks[1];
    int32_t since = plan->dig->changed_since;
    uint32_t *places = NEW_ZEROED(job, uint32_t, total);
    for (size_t i = (size_t)since; since >= 0 && i < plan->dig->edits.count; i++) {
        job_poll(job);
        EACH_CHUNK_NEAR(&plan->dig->brushes[i], map, number) {
            if (places[number])
                continue;
            struct window window = window_of_chunk(map, (size_t)number);
            places[number] = brush_touches(job, &plan->dig->brushes[i], &window);
        }
    }
    plan->chunks = NEW(job, struct chunk, total);
    for (uint32_t number = 0; number < total; number++) {
        if (since >= 0 && !places[number])
            continue;
        plan->chunks[plan->chunk_count++] = (struct chunk){number};
        places[number] = (uint32_t)plan->chunk_count;
    }
    return places;
}

// Counts each chunk's edits, and lists them if there is room yet.
static void deal_edits(struct job *job, struct plan *plan, const uint32_t *places) {
    for (uint32_t i = 0; i < plan->dig->edits.count; i++) {
        if (i % 64 == 63)
            job_poll(job);
        EACH_CHUNK_NEAR(&plan->dig->brushes[i], &plan->map, number) {
            if (!places[number])
                continue;
            struct chunk *chunk = &plan->chunks[places[number] - 1];
            if (plan->edit_order)
                plan->edit_order[chunk->first_edit + chunk->edit_count] = i;
            chunk->edit_count++;
        }
    }
}

static void plan_chunks(struct job *job, struct plan *plan) {
    const uint32_t *places = choose_chunks(job, plan);
    deal_edits(job, plan, places);
    uint32_t total = 0;
    for (struct chunk *chunk = plan->chunks; chunk < plan->chunks + plan->chunk_count; chunk++) {
        chunk->first_edit = total;
        total += chunk->edit_count;
        chunk->edit_count = 0;
    }
    plan->edit_order = NEW(job, uint32_t, total);
    deal_edits(job, plan, places);
}

// Chunks are numbered by rows, so the first and the last tell which rows of pixels matter.
static void read_image(struct job *job, struct plan *plan) {
    const struct dig *dig = plan->dig;
    struct map *map = &plan->map;
    size_t rows[2] = {0}, count = plan->chunk_count;
    if (count) {
        rows[0] = (size_t)(window_of_chunk(map, plan->chunks[0].number).known.low[1] + map->apron);
        rows[1] = (size_t)(window_of_chunk(map, plan->chunks[count - 1].number).known.high[1] +
                           map->apron);
    }
    map->cells = cells_of_image(job, &dig->image, dig->solid, &dig->palette, rows);
}

static const char *chunk_name(struct job *job, const struct map *map, uint32_t number) {
    char name[8 + 2 * DECIMAL_ROOM] = "chunk_";
    char *end = print_uint(name + strlen(name), number % (uint32_t)map->chunks[0]);
    *end++ = '_';
    end = print_uint(end, number / (uint32_t)map->chunks[0]);
    return job_text(job, name, (size_t)(end - name));
}

static void build_chunk(struct job *job, void *data, size_t index) {
    const struct plan *plan = data;
    const struct dig *dig = plan->dig;
    const struct chunk *chunk = &plan->chunks[index];
    struct window window = window_of_chunk(&plan->map, chunk->number);
    window_load(job, &window);
    for (size_t i = 0; i < chunk->edit_count; i++) {
        if (i % 64 == 63)
            job_poll(job);
        brush_paint(job, &plan->dig->brushes[plan->edit_order[chunk->first_edit + i]], &window);
    }
    window_pad(&window);

    struct map_faces faces = map_faces(job, &window, &plan->style);
    meshd_mesh *mesh = &plan->meshes[index];
    *mesh = map_mesh(job, &faces, &plan->style);
    if (dig->chunk_size[0] || dig->chunk_size[1])
        mesh->name = chunk_name(job, &plan->map, chunk->number);
    if (dig->colliders != NO_COLLIDERS)
        map_add_colliders(job, &window, &faces, &plan->style.frame,
                          SUBCELLS * fmin(dig->simplify / dig->cell_size, WIDEST_TOLERANCE),
                          dig->colliders == CONVEX, mesh);
}

static meshd_outline *copy_outlines(struct job *job, const meshd_outline *outlines, size_t count) {
    size_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += 2 * (size_t)outlines[i].point_count;
    meshd_outline *copy = job_copy(job, outlines, count, sizeof *outlines);
    float *points = NEW(job, float, total);
    for (size_t i = 0; i < count; i++) {
        copy[i].points = points;
        points = mempcpy(points, outlines[i].points, outlines[i].point_count * sizeof(float[2]));
    }
    return copy;
}

struct errand {
    struct plan *plan;
    size_t index;
    struct arena *lasting;
};

static void build_and_copy(struct job *job, void *data) {
    const struct errand *errand = data;
    build_chunk(job, errand->plan, errand->index);
    job->arena = errand->lasting;
    meshd_mesh *mesh = &errand->plan->meshes[errand->index];
    *mesh = mesh_copy(job, mesh);
    mesh->name = job_text(job, mesh->name, strlen(mesh->name));
    mesh->outlines = copy_outlines(job, mesh->outlines, mesh->outline_count);
    mesh->pieces = copy_outlines(job, mesh->pieces, mesh->piece_count);
}

// A chunk's scratch is larger than its mesh. Fresh pages for each would cost more than this copy.
static void build_chunk_in_scratch(struct job *job, void *data, size_t index) {
    struct arena scratch = {SCRATCH_BLOCK, job->arena->budget};
    struct job inner = *job;
    inner.arena = &scratch;
    bool built = job_run(&inner, build_and_copy, &(struct errand){data, index, job->arena});
    arena_free(&scratch);
    if (!built)
        job_escape(job);
}

// Submeshes share no vertices, so each vertex has one material.
static void label_vertices(struct job *job, meshd_mesh *mesh, const meshd_material *materials,
                           unsigned attributes) {
    float *colors = NULL, *ids = NULL;
    if (attributes & WITH_COLOR)
        colors = mesh->attributes[MESHD_COLOR] = NEW(job, float, 4 * (size_t)mesh->vertex_count);
    if (attributes & WITH_ID)
        ids = mesh->attributes[MESHD_ID] = NEW(job, float, mesh->vertex_count);
    for (size_t s = 0; (colors || ids) && s < mesh->submesh_count; s++) {
        const meshd_submesh *submesh = &mesh->submeshes[s];
        for (size_t i = submesh->start; i < submesh->start + submesh->count; i++) {
            size_t vertex = mesh->indices[i];
            if (colors)
                memcpy(colors + 4 * vertex, materials[submesh->material].color, sizeof(float[4]));
            if (ids)
                ids[vertex] = (float)submesh->material;
        }
    }
}

static void add_materials(struct job *job, const struct dig *dig, unsigned attributes,
                          meshd_result *result) {
    size_t count = 2;
    for (const meshd_mesh *mesh = result->meshes; mesh < result->meshes + result->mesh_count;
         mesh++)
        for (size_t s = 0; s < mesh->submesh_count; s++)
            count = larger(count, (size_t)mesh->submeshes[s].material + 1);
    palette_to_materials(job, &dig->palette, count, result);
    for (size_t i = 0; i < result->mesh_count; i++)
        label_vertices(job, &result->meshes[i], result->materials, attributes);
}

void dig_build(struct job *job, const void *params, unsigned attributes, meshd_result *result) {
    const struct dig *dig = params;
    struct plan plan = {
        dig,
        dig_map(dig),
        {frame_of(dig, attributes & FOR_LEFT_HAND), dig->back_wall, dig->rear, dig->stitch}};
    struct map *map = &plan.map;
    plan_chunks(job, &plan);
    if (dig->image.count)
        read_image(job, &plan);

    result->meshes = plan.meshes = NEW(job, meshd_mesh, plan.chunk_count);
    result->mesh_count = (uint32_t)plan.chunk_count;
    size_t cells = plan.chunk_count * (size_t)map->chunk_size[0] * (size_t)map->chunk_size[1];
    bool large = plan.chunk_count > 1 && cells >= CELLS_WORTH_THREADS;
    job_parallel(job, plan.chunk_count, large, large ? build_chunk_in_scratch : build_chunk, &plan);
    add_materials(job, dig, attributes, result);
    result->chunk_scale = dig->depth > 0 ? fminf(dig->cell_size, dig->depth) : dig->cell_size;

    struct writer info = {job};
    write_json(&info, "{'size':[%u,%u],'chunks':[%u,%u],'edits':%z}", dig->size[0], dig->size[1],
               (unsigned)map->chunks[0], (unsigned)map->chunks[1], dig->edits.count);
    result->info = writer_finish_text(&info);
}
