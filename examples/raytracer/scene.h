// An ordinary ray tracer: nothing but gradient.cpp knows about derivatives.
#pragma once

#include <cmath>
#include <memory>
#include <vector>

struct Vec {
    double x, y, z;
    Vec operator+(Vec o) const { return {x + o.x, y + o.y, z + o.z}; }
    Vec operator-(Vec o) const { return {x - o.x, y - o.y, z - o.z}; }
    Vec operator*(Vec o) const { return {x * o.x, y * o.y, z * o.z}; }
    Vec operator*(double s) const { return {x * s, y * s, z * s}; }
    double dot(Vec o) const { return x * o.x + y * o.y + z * o.z; }
    Vec unit() const { return *this * (1 / std::sqrt(dot(*this))); }
};

struct Ray {
    Vec origin, direction;
};

struct Shape {
    Vec colour;
    double mirror; // how much of the light it reflects like one
    virtual ~Shape() = default;
    virtual double distance(const Ray &ray) const = 0; // INFINITY if it is missed
    virtual Vec normal(Vec point) const = 0;
};

std::unique_ptr<Shape> make_sphere(Vec centre, double radius);
std::unique_ptr<Shape> make_floor();

struct Scene {
    std::vector<std::unique_ptr<Shape>> shapes;
    Vec lamp;
    double power;
};

// A floor and two balls. Its numbers, in order: each shape's colour and mirror, the lamp's place and its
// power.
Scene make_scene();
std::vector<double *> numbers_of(Scene &scene);

// u and v run from -1 to 1 across the picture.
void shade_pixel(const Scene &scene, double u, double v, Vec &colour);
