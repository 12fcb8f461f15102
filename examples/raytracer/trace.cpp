#include "scene.h"

Scene make_scene() {
    Scene scene{};
    scene.shapes.push_back(make_floor());
    scene.shapes.push_back(make_sphere({-1.1, 1, 0}, 1));
    scene.shapes.push_back(make_sphere({1, 0.7, 0.6}, 0.7));
    return scene;
}

std::vector<double *> numbers_of(Scene &scene) {
    std::vector<double *> numbers;
    for (auto &s : scene.shapes)
        numbers.insert(numbers.end(), {&s->colour.x, &s->colour.y, &s->colour.z, &s->mirror});
    numbers.insert(numbers.end(), {&scene.lamp.x, &scene.lamp.y, &scene.lamp.z, &scene.power});
    return numbers;
}

static const Shape *first_hit(const Scene &scene, const Ray &ray, double &distance) {
    const Shape *hit = nullptr;
    distance = INFINITY;
    for (const auto &shape : scene.shapes) {
        double t = shape->distance(ray);
        if (t < distance) distance = t, hit = shape.get();
    }
    return hit;
}

static Vec trace(const Scene &scene, const Ray &ray, int bounces) {
    const Vec sky{0.15, 0.2, 0.3};
    double distance;
    const Shape *shape = first_hit(scene, ray, distance);
    if (!shape) return sky;
    Vec point = ray.origin + ray.direction * distance, normal = shape->normal(point),
        to_lamp = scene.lamp - point;
    double cosine = normal.dot(to_lamp.unit());
    bool is_lit = cosine > 0 && !first_hit(scene, {point, to_lamp.unit()}, distance);
    Vec colour = shape->colour *
                 (sky + Vec{1, 1, 1} * (is_lit ? 25 * scene.power * cosine / to_lamp.dot(to_lamp) : 0));
    if (!bounces) return colour;
    Ray reflected{point, ray.direction - normal * (2 * normal.dot(ray.direction))};
    return colour + trace(scene, reflected, bounces - 1) * shape->mirror;
}

void shade_pixel(const Scene &scene, double u, double v, Vec &colour) {
    colour = trace(scene, {{0, 1.6, 6}, Vec{u, -v - 0.3, -2.2}.unit()}, 3);
}
