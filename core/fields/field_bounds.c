#include "core/fields/field_forms.h"

static const struct field_box EVERYWHERE = {{-INFINITY, -INFINITY, -INFINITY},
                                            {INFINITY, INFINITY, INFINITY}};
static const struct field_box NOWHERE = {{INFINITY, INFINITY, INFINITY},
                                         {-INFINITY, -INFINITY, -INFINITY}};

bool field_box_is_empty(const struct field_box *box) {
    return box->min[0] > box->max[0] || box->min[1] > box->max[1] || box->min[2] > box->max[2];
}

// Only a plane that faces along an axis bounds anything.
static struct field_box half_space(vec3 normal, double level) {
    struct field_box box = EVERYWHERE;
    const double parts[3] = {normal.x, normal.y, normal.z};
    for (size_t axis = 0; axis < 3; axis++) {
        if (parts[(axis + 1) % 3] != 0 || parts[(axis + 2) % 3] != 0)
            continue;
        *(parts[axis] > 0 ? &box.max[axis] : &box.min[axis]) = level / parts[axis];
    }
    return box;
}

static struct field_box solid_bounds(const struct solid *solid, double level) {
    if (solid->kind == SOLID_NONE)
        return level < 0 ? NOWHERE : EVERYWHERE;
    if (solid->kind == SOLID_PLANE)
        return half_space(solid->size, level);
    double grown = solid->rounding + level;
    vec3 half = vec3_add(solid->size, (vec3){grown, grown, grown});
    return (struct field_box){{-half.x, -half.y, -half.z}, {half.x, half.y, half.z}};
}

static struct field_box placed_bounds(const struct field_box *box, const struct affine *place) {
    if (field_box_is_empty(box))
        return NOWHERE;
    double matrix[16];
    affine_store(place, matrix);
    struct field_box out;
    for (size_t to = 0; to < 3; to++) {
        out.min[to] = out.max[to] = matrix[12 + to];
        for (size_t from = 0; from < 3; from++) {
            double factor = matrix[4 * from + to];
            if (factor == 0)
                continue; // it may meet an infinity
            out.min[to] += factor * (factor > 0 ? box->min : box->max)[from];
            out.max[to] += factor * (factor > 0 ? box->max : box->min)[from];
        }
    }
    return out;
}

// Holds every point at which the field is at most `level`.
static struct field_box bounds_at(const struct field *field, double level) {
    const struct form *form = form_of(field);
    size_t count = form->children.count;
    level = level / field->least_factor + field->shell / 2 + field->offset + noise_reach(field);
    // Each blend swells a union by a quarter of its width, and all together by at most the width.
    if (count && form->operation == UNION)
        level += form->blend * fmin(1, (double)(count - 1) / 4);
    struct field_box box =
        count ? bounds_at(child_of(field, 0), level) : solid_bounds(&form->solid, level);
    for (size_t i = 1; i < count && form->operation != DIFFERENCE; i++) {
        struct field_box other = bounds_at(child_of(field, i), level);
        for (size_t axis = 0; axis < 3; axis++) {
            box.min[axis] =
                (form->operation == UNION ? fmin : fmax)(box.min[axis], other.min[axis]);
            box.max[axis] =
                (form->operation == UNION ? fmax : fmin)(box.max[axis], other.max[axis]);
        }
    }
    return placed_bounds(&box, &field->place);
}

struct field_box field_bounds(const struct field *field) {
    return bounds_at(field, 0);
}
