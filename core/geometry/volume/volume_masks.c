#include "core/geometry/volume/volume_masks.h"

#include "core/kernels/cells.h"

#include <string.h>

enum { STAGGER = 72 }; // words between masks, so that they fall in different sets of the cache
enum { WORDS_BETWEEN_POLLS = 1 << 16 };

struct view view_shape(const size_t size[3], size_t normal) {
    // Bits along a short side would leave most of each word empty.
    size_t x_axis = normal ? 0 : size[2] < 32 && size[2] < size[1] ? 1 : 2;
    size_t y_axis = 3 - normal - x_axis;
    return (struct view){x_axis, y_axis, mask_words(size[x_axis]), size[y_axis]};
}

static struct view view_along_z(struct job *job, const struct volume *volume,
                                const struct face_rules *rules) {
    const size_t *size = volume->size;
    struct view view = view_shape(size, 2);
    view.row_stride = view.words;
    size_t layer = view.layer_stride = view.words * view.height;
    uint64_t **masks = view.masks;
    for (size_t i = 0; i < MASKS; i++)
        masks[i] = i == OPAQUE && !rules->transparent_count
                       ? masks[SOLID]
                       : NEW(job, uint64_t, layer * size[2] + STAGGER);
    struct cell_rows rows = {volume->cells, volume_cell_count(volume), 0, size[0], size[1],
                             size[0]};
    for (size_t at = 0; at < layer * size[2]; at += layer) {
        if (at % WORDS_BETWEEN_POLLS < layer)
            job_poll(job);
        job->kernels->cells->classify(&(struct cell_masks){masks[SOLID] + at, masks[LIKE] + at,
                                                           masks[LIKE + 1] + at,
                                                           masks[LIKE + 2] + at},
                                      &rows);
        if (rules->transparent_count) {
            memcpy(masks[OPAQUE] + at, masks[SOLID] + at, layer * sizeof(uint64_t));
            job->kernels->cells->clear_materials(masks[OPAQUE] + at, &rows, rules->transparent,
                                                 rules->transparent_count);
        }
        rows.behind = size[0] * size[1];
        rows.first += rows.behind;
    }
    return view;
}

// Rows along x serve the layers along y as they are.
static struct view view_along_y(const size_t size[3], const struct view *along_z) {
    struct view view = view_shape(size, 1);
    view.row_stride = along_z->layer_stride;
    view.layer_stride = along_z->row_stride;
    memcpy(view.masks, along_z->masks, sizeof view.masks);
    return view;
}

static struct view view_along_x(struct job *job, const size_t size[3],
                                const struct face_rules *rules, const struct view *along_z) {
    const size_t strides[3] = {0, along_z->row_stride, along_z->layer_stride};
    struct view view = view_shape(size, 0);
    view.row_stride = view.words;
    view.layer_stride = view.words * view.height;
    bool glassy = rules->transparent_count;
    bool compared = glassy || (rules->merge && !rules->only_ones);
    const bool needed[MASKS] = {true, glassy, glassy, compared, compared};
    for (size_t i = 0; i < MASKS; i++) {
        view.masks[i] = view.masks[SOLID]; // which says the same of solid cells, if it is asked
        if (!needed[i])
            continue;
        job_poll(job);
        view.masks[i] = NEW(job, uint64_t, view.layer_stride * size[0] + STAGGER);
        job->kernels->voxel->transpose(
            &(struct bit_matrices){view.masks[i], size[0], view.layer_stride, view.words},
            &(struct bit_matrices){along_z->masks[i], size[view.x_axis], strides[view.x_axis],
                                   strides[view.y_axis]},
            view.height);
    }
    return view;
}

void volume_views(struct job *job, const struct volume *volume, const struct face_rules *rules,
                  struct view views[3]) {
    views[2] = view_along_z(job, volume, rules);
    views[1] = view_along_y(volume->size, &views[2]);
    views[0] = view_along_x(job, volume->size, rules, &views[2]);
}
