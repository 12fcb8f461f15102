/* Meshes from files that hold several. */
#pragma once

#include "formats/model/model.h"
#include "plugins/mesh/mesh.h"

/* For a `configure` hook that has asked for the file. Loads the part that "shape_index" chooses, and without
 * one all of a glTF file. */
void bl_ask_model_part(bl_object *object, bl_reading *r, bl_model_format format);

/* As bl_mesh_load_file, from arrays in memory. */
void bl_mesh_load_data(bl_object *object, const bl_mesh_data *data);
