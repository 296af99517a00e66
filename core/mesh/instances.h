// Meshes that are shown several times, and turning them into meshes of their own.
#ifndef CORE_MESH_INSTANCES_H
#define CORE_MESH_INSTANCES_H

#include "core/mesh/mesh.h"

// How many instances each mesh has.
uint32_t *count_instances(struct job *job, const meshd_result *result);
// Adds an unmoved instance for each mesh that has none.
void result_instance_all(struct job *job, meshd_result *result);
// Replaces each instance by a transformed copy of its mesh, in order, unless `kept` is true for it.
// `kept` may be NULL; if it is not, every mesh has an instance.
void result_bake_instances(struct job *job, meshd_result *result, const bool *kept);
// The same for a result that is being built: a mesh with just one instance moves in place.
void result_settle_instances(struct job *job, meshd_result *result, const bool *kept);

#endif
