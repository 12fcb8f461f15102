// What Python calls. Pictures are square, with three doubles a pixel.
#include "scene.h"

#include <backlight/autodiff.h>

static Scene scene_of(const double *numbers) {
    Scene scene = make_scene();
    for (double *number : numbers_of(scene)) *number = *numbers++;
    return scene;
}

static double across(int pixel, int size) { return (2 * pixel + 1.0) / size - 1; }

extern "C" void render(const double *numbers, int size, Vec *picture) {
    Scene scene = scene_of(numbers);
    for (int i = 0; i < size * size; i++)
        shade_pixel(scene, across(i % size, size), across(i / size, size), picture[i]);
}

// `adjoint` says how a loss changes with each pixel. Every call adds to the shadow scene, and keeps no
// memory.
extern "C" void backpropagate(const double *numbers, int size, const Vec *adjoint, double *gradient) {
    Scene scene = scene_of(numbers), shadow = make_scene();
    for (int i = 0; i < size * size; i++) {
        Vec colour, d_colour = adjoint[i];
        __enzyme_autodiff((void *)shade_pixel, enzyme_dup, &scene, &shadow, enzyme_const,
                          across(i % size, size), enzyme_const, across(i / size, size), enzyme_dupnoneed,
                          &colour, &d_colour);
    }
    for (const double *number : numbers_of(shadow)) *gradient++ = *number;
}
