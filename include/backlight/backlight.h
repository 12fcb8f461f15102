/* Backlight, a differentiable renderer. This header includes the whole API.
 *
 * A program that makes a scene's colours match a photograph:
 *
 *     #include <backlight/backlight.h>
 *     #include <stdio.h>
 *
 *     int main(void) {
 *         bl_context *context = NULL;
 *         bl_scene *scene = NULL;
 *         bl_image *photo = NULL;
 *         bl_fit *fit = NULL;
 *         bl_status status = bl_context_new(&context, NULL);
 *         if (!status) status = bl_scene_load(&scene, context, "scene.xml", NULL);
 *         if (!status) status = bl_image_read(&photo, "photo.exr", NULL);
 *         if (!status) status = bl_fit_new(&fit, scene, &(bl_fit_options){
 *             .targets = &(bl_fit_target){.image = photo}, .target_count = 1,
 *             .params = &(bl_fit_param){.key = "*.reflectance.value"}, .param_count = 1});
 *         while (!status && !bl_fit_peek(fit)->done) status = bl_fit_step(fit);
 *         if (!status) status = bl_fit_save(fit, "fit");
 *         if (status) fprintf(stderr, "%s\n", bl_last_error());
 *         bl_fit_release(fit);
 *         bl_image_release(photo);
 *         bl_scene_release(scene);
 *         bl_context_release(context);
 *         return status != BL_OK;
 *     }
 *
 * Build it with `cc main.c $(pkg-config --cflags --libs backlight)`.
 *
 * What comes back through `out` is yours to release, and releasing NULL does nothing. Other arguments are
 * borrowed for the call. An option left at zero has its default. */
#ifndef BACKLIGHT_H
#define BACKLIGHT_H

#include "array.h"         /* lazy arrays */
#include "array_call.h"    /* the methods of objects on them */
#include "array_cuda.h"    /* them on a card */
#include "array_flow.h"    /* their loops and branches */
#include "array_grad.h"    /* their gradients */
#include "array_render.h"  /* pictures as arrays */
#include "array_runtime.h" /* their settings and reports */
#include "bitmap.h"        /* pictures of any format and channels */
#include "core.h"          /* failures, messages, memory, the context */
#include "cuda.h"          /* an NVIDIA card */
#include "extend.h"        /* plugins compiled at run time */
#include "fit.h"           /* matching a scene to pictures */
#include "image.h"         /* pictures in memory and on disk */
#include "info.h"          /* what a bug report needs */
#include "kernel.h"        /* kernels given as IR */
#include "object.h"        /* making and editing objects one by one */
#include "profile.h"       /* where the time goes */
#include "scene.h"         /* loading, rendering, parameters, gradients */
#include "shape.h"         /* shapes and meshes */
#include "smoothing.h"     /* large steps for meshes */
#include "spatial.h"       /* trees and hash grids for kernels */
#include "volume.h"        /* grids on disk */

#endif
