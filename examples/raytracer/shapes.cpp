#include "scene.h"

namespace {

constexpr double nearest = 1e-6;

struct Sphere : Shape {
    Vec centre;
    double radius;

    Sphere(Vec centre, double radius) : Shape(), centre(centre), radius(radius) {}

    double distance(const Ray &ray) const override {
        Vec to_centre = centre - ray.origin;
        double along = to_centre.dot(ray.direction);
        double depth2 = along * along - to_centre.dot(to_centre) + radius * radius;
        if (depth2 <= 0) return INFINITY;
        double t = along - std::sqrt(depth2);
        return t > nearest ? t : INFINITY;
    }

    Vec normal(Vec point) const override { return (point - centre).unit(); }
};

struct Floor : Shape {
    double distance(const Ray &ray) const override {
        double t = -ray.origin.y / ray.direction.y;
        return t > nearest ? t : INFINITY;
    }

    Vec normal(Vec) const override { return {0, 1, 0}; }
};

} // namespace

std::unique_ptr<Shape> make_sphere(Vec centre, double radius) {
    return std::make_unique<Sphere>(centre, radius);
}
std::unique_ptr<Shape> make_floor() { return std::make_unique<Floor>(); }
