// Eigen's fixed-size types, with its vector instructions left on.
#include "check.h"
#include <Eigen/Geometry>
#include <Eigen/LU>

template <class Real> static double pose(const Real *x, int) {
    using Vector3 = Eigen::Matrix<Real, 3, 1>;
    using Vector4 = Eigen::Matrix<Real, 4, 1>;
    using Matrix4 = Eigen::Matrix<Real, 4, 4>;
    Eigen::Map<const Vector3> a(x), b(x + 3);
    Eigen::Quaternion<Real> q(x[6], x[7], x[8], x[9]);
    q = q.normalized() * Eigen::Quaternion<Real>(Eigen::AngleAxis<Real>(x[10], a.normalized())).conjugate();
    Matrix4 m = 3 * Matrix4::Identity();
    m.template topLeftCorner<3, 3>() += q.toRotationMatrix();
    m.col(3) += Eigen::Map<const Vector4>(x + 8);
    Vector4 v = m.inverse() * (m.transpose() * m).row(1).transpose();
    Vector3 w = m.template topLeftCorner<3, 3>().inverse() * (q * a.cross(b));
    return v.cwiseAbs().cwiseSqrt().sum() + (-v).cwiseMax(m.col(0)).norm() + w.dot(b) +
           m.determinant() / 100 + (v.array().exp() + 1).log().sin().sum();
}

static double in_double(const double *x, int) {
    Eigen::Map<const Eigen::Matrix3d> m(x);
    Eigen::Map<const Eigen::Vector2d> v(x + 9);
    return (m * m.col(1)).normalized().x() + (-v).cwiseAbs().array().exp().maxCoeff();
}

static double in_float(const float *x, int n) { return pose(x, n); }

static void transform(const Eigen::Matrix3d &m, const Eigen::Vector3d &v, Eigen::Vector3d &out) {
    out = m * v;
}

int main() {
    CHECK_ARRAY(double, in_double);
    CHECK_ARRAY(float, in_float);
    Eigen::Matrix3d m = Eigen::Matrix3d::Constant(2), d_m = Eigen::Matrix3d::Zero();
    Eigen::Vector3d v(1, 2, 3), out, d_out(0, 5, 0);
    __enzyme_autodiff((void *)transform, &m, &d_m, enzyme_const, &v, &out, &d_out);
    EQUAL(d_m(1, 2), 15);
    EQUAL(out[0], 12);
    return finish();
}
