// The standard library, virtual calls and exceptions.
#include "check.h"
#include <algorithm>
#include <array>
#include <complex>
#include <functional>
#include <iostream>
#include <memory>
#include <numeric>
#include <optional>
#include <random>
#include <stdexcept>
#include <vector>

static double vectors(const double *x, int n) {
    std::vector<double> v(x, x + n), w;
    for (double value : v) w.push_back(value * value);
    w.insert(w.begin() + 2, v.front());
    w.erase(w.begin() + 5);
    std::vector<std::vector<double>> rows(3, w);
    rows.emplace_back(n, x[3]);
    rows[1] = v;
    std::sort(v.begin(), v.end());
    double sum = 0;
    for (const auto &row : rows) sum += std::inner_product(v.begin(), v.end(), row.begin(), sum / 10);
    return sum + *std::max_element(w.begin(), w.end()) + std::clamp(x[0], -0.1, 0.9);
}

struct Particle {
    int id;
    float mass;
    std::array<double, 3> position;
    const double *source;
};

static double structs(const double *x, int n) {
    std::vector<Particle> all;
    for (int i = 0; i + 2 < n; i++) all.push_back({i, 1.0f + i, {x[i], x[i + 1], x[i + 2]}, x + i});
    std::reverse(all.begin(), all.end());
    std::vector<Particle> copy = all;
    double sum = 0;
    for (Particle p : copy) sum += p.mass * p.position[p.id % 3] * *p.source;
    return sum;
}

static double callables(const double *x, int n) {
    std::mt19937 random(7);
    std::normal_distribution<double> noise;
    std::vector<std::function<double(double)>> steps;
    steps.push_back([x](double y) { return y * x[0]; });
    steps.push_back([a = x[1], b = x[2], c = x[3]](double y) { return std::sin(a * y) + b * c; });
    std::complex<double> z(x[4], x[5]);
    double y = std::abs(std::exp(z) / (z * z + 1.0));
    for (int i = 0; i < n; i++) y = steps[i % 2](y) + noise(random) * x[i];
    if (y > 1e9) std::cout << "large: " << y << std::endl;
    return y;
}

struct Shape {
    virtual ~Shape() = default;
    virtual double at(double t) const = 0;
};

struct Line : Shape {
    std::array<double, 3> ends;
    Line(double a, double b) : ends{a, b, 0} {}
    double at(double t) const override {
        auto copy = ends;
        return copy[t > 0] * t + copy[1];
    }
};

struct Series : Shape {
    std::vector<double> terms;
    explicit Series(std::vector<double> all) : terms(std::move(all)) {}
    double at(double t) const override {
        double sum = 0;
        for (double term : terms) sum = sum * t + term;
        return sum;
    }
};

struct Chain : Shape {
    std::unique_ptr<Shape> inner;
    std::shared_ptr<Shape> outer;
    Chain(Shape *first, Shape *second) : inner(first), outer(second) {}
    double at(double t) const override { return outer->at(std::tanh(inner->at(t))); }
};

static Shape *build(const double *x) {
    return new Chain(new Line(x[0], x[1]), new Chain(new Series({x[2], x[3], x[4]}), new Line(x[5], x[6])));
}

static double built_inside(const double *x, int n) { return std::unique_ptr<Shape>(build(x))->at(x[n - 1]); }
static double evaluate(const Shape &shape, double t) { return shape.at(t); }

static void check_shadow_objects() {
    double x[7] = {0.3, -0.8, 0.5, 1.1, 0.2, -0.7, 0.9}, zeros[7] = {0};
    std::unique_ptr<Shape> shape(build(x)), shadow(build(zeros));
    __enzyme_autodiff((void *)evaluate, shape.get(), shadow.get(), enzyme_const, 0.4);
    auto &chain = static_cast<Chain &>(*shadow), &rest = static_cast<Chain &>(*chain.outer);
    SLOPE(static_cast<Line &>(*chain.inner).ends[1], std::unique_ptr<Shape>(build(x))->at(0.4), x[1]);
    SLOPE(static_cast<Series &>(*rest.inner).terms[0], std::unique_ptr<Shape>(build(x))->at(0.4), x[2]);
}

// The ABI returns the number and its flag in one integer.
struct Target {
    float depth;
    virtual std::optional<float> hit(float from) const {
        if (depth < from) return {};
        return depth * from;
    }
};

static double depth_of(const Target &target) { return target.hit(2).value_or(0); }

static void check_optional() {
    Target target, shadow;
    target.depth = 3, shadow.depth = 0;
    __enzyme_autodiff((void *)depth_of, &target, &shadow);
    EQUAL(shadow.depth, 2);
}

static void powers(double x, std::vector<double> &out) {
    for (int i = 0; i < 20; i++) out.push_back(std::pow(x, i));
}

static void check_growing_output() {
    std::vector<double> out(1), d_out(1);
    __enzyme_fwddiff((void *)powers, 2.0, 1.0, &out, &d_out);
    EQUAL(d_out.size(), 21);
    EQUAL(d_out[4], 12);
}

static double may_throw(double x, int n) {
    for (int i = 0; i < n; i++) x = std::sin(x) * 1.1;
    if (x > 0) throw std::domain_error(std::to_string(x));
    return x;
}

// The tape is long enough to be on the heap, so valgrind would see it lost.
static void check_exceptions() {
    bool caught = false;
    try {
        __enzyme_autodiff((void *)may_throw, 1.0, 5000);
    } catch (const std::domain_error &) {
        caught = true;
    }
    EQUAL(caught, true);
    double x = -1;
    SLOPE(__enzyme_autodiff((void *)may_throw, x, 3), may_throw(x, 3), x);
}

template <class... Arguments> static double gradient(Arguments... arguments) {
    return __enzyme_autodiff(arguments...);
}

int main() {
    CHECK_ARRAY(double, vectors);
    CHECK_ARRAY(double, structs);
    CHECK_ARRAY(double, callables);
    CHECK_ARRAY(double, built_inside);
    check_shadow_objects();
    check_optional();
    check_growing_output();
    check_exceptions();
    EQUAL(gradient((void *)+[](double x, double y) { return x * y * bl_detach(y); }, enzyme_const, 2.0, 3.0),
          6);
    return finish();
}
