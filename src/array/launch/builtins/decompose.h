/* For decompose.c: singular values and eigenvalues by Jacobi's rotations, and QR.
 *
 * The singular value decomposition is Kogbetliantz's, two-sided: one rotation makes a 2×2 block symmetric,
 * and a second, applied on both sides, makes it diagonal. The compiler differentiates the iteration. Where
 * two values coincide, the second angle is arbitrary and gets no derivative. The first still has one, so the
 * polar factor U Vᵀ has the right gradient even at the identity. */

/* Relative to the largest element: values this close count as equal, and this is rounding. */
#define CLOSE EITHER(1e-5F, 1e-11)
#define ROUNDING (4 * EITHER(FLT_EPSILON, DBL_EPSILON))
#define SMALLEST EITHER(FLT_MIN, DBL_MIN)
#define MAT F(matrix)
#define FACTORS F(factors)

/* --- Matrices, by rows --- */

typedef struct MAT {
    VEC3 x, y, z;
} MAT;

HELPER MAT F(transposed)(MAT m) {
    return (MAT){{m.x.x, m.y.x, m.z.x}, {m.x.y, m.y.y, m.z.y}, {m.x.z, m.y.z, m.z.z}};
}

HELPER REAL F(largest)(VEC3 v) { return F(fmax)(F(fabs)(v.x), F(fmax)(F(fabs)(v.y), F(fabs)(v.z))); }

HELPER MAT F(cycled)(MAT m) { return (MAT){m.y, m.z, m.x}; }

/* Mixes the first two rows by a cosine and a sine. */
HELPER MAT F(rotated)(MAT m, VEC2 by) { return (MAT){by.x * m.x + by.y * m.y, by.x * m.y - by.y * m.x, m.z}; }

/* The rotation by at most a right angle whose tangent is y / x. If both are tiny it has no derivative, and is
 * left out unless needed: a turn by an arbitrary angle would keep the others' derivatives from settling. */
HELPER VEC2 F(rotation)(REAL x, REAL y) {
    REAL square = x * x + y * y;
    VEC2 unit = (VEC2){x, y} * ((x < 0 ? -1 : 1) / F(sqrt)(square));
    if (!(square < CLOSE * CLOSE)) return unit;
    return F(fabs)(y) < ROUNDING ? (VEC2){1, 0} : (VEC2){F(detach)(unit.x), F(detach)(unit.y)};
}

/* --- The iteration --- */

/* The matrix is scale × uᵀ core v. */
typedef struct FACTORS {
    MAT u, core, v;
    REAL scale; /* keeps squares from overflowing */
} FACTORS;

HELPER FACTORS F(unfactored)(MAT a) {
    REAL scale = F(detach)(F(largest)((VEC3){F(largest)(a.x), F(largest)(a.y), F(largest)(a.z)}));
    scale = scale >= SMALLEST ? scale : 1;
    MAT identity = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    return (FACTORS){identity, {a.x / scale, a.y / scale, a.z / scale}, identity, scale};
}

/* Makes the core's upper left block diagonal. */
HELPER FACTORS F(stepped)(FACTORS f, bool is_symmetric) {
    if (!is_symmetric) {
        VEC2 polar = F(rotation)(f.core.x.x + f.core.y.y, f.core.y.x - f.core.x.y);
        f.core = F(rotated)(f.core, polar);
        f.u = F(rotated)(f.u, polar);
    }
    REAL gap = f.core.x.x - f.core.y.y, off = f.core.x.y + f.core.y.x, root = F(sqrt)(gap * gap + off * off);
    VEC2 jacobi = F(rotation)(gap < 0 ? gap - root : gap + root, off);
    MAT core = F(transposed)(F(rotated)(F(transposed)(F(rotated)(f.core, jacobi)), jacobi));
    return (FACTORS){F(rotated)(f.u, jacobi), core, F(rotated)(f.v, jacobi), f.scale};
}

/* The derivative lags the value, so the last sweep starts from a core that is diagonal already. */
HELPER FACTORS F(diagonalised)(MAT a, bool is_symmetric) {
    FACTORS f = F(unfactored)(a);
    bool settled = false;
    for (int sweep = 0; sweep < 16 && !settled; sweep++) {
        MAT c = f.core;
        settled =
            F(largest)((VEC3){c.x.y, c.y.z, c.z.x}) + F(largest)((VEC3){c.y.x, c.z.y, c.x.z}) < ROUNDING;
        for (int pair = 0; pair < 3; pair++) {
            f = F(stepped)(f, is_symmetric);
            c = F(cycled)(f.core);
            f = (FACTORS){F(cycled)(f.u), {c.x.yzx, c.y.yzx, c.z.yzx}, F(cycled)(f.v), f.scale};
        }
    }
    return f;
}

/* --- Order and signs --- */

/* One term, value × u vᵀ. */
typedef struct F(term) {
    VEC3 u, v;
    REAL value;
} F(term);

/* Puts the greater first. U and V stay rotations. */
HELPER void F(order)(F(term) * first, F(term) * second) {
    F(term) a = *first, b = *second;
    if (F(fabs)(a.value) >= F(fabs)(b.value)) return;
    *first = b;
    *second = (F(term)){-a.u, -a.v, a.value};
}

HELPER F(term) F(flipped)(F(term) t, bool flip) { return flip ? (F(term)){-t.u, t.v, -t.value} : t; }

/* --- The built-ins --- */

typedef struct F(svd2_result) {
    VEC2 u[2], sigma, v[2];
} F(svd2_result);

/* V is a rotation, and the values are not negative. */
ROUTINE(svd2_result, svd2, VEC2 top, VEC2 bottom) {
    FACTORS f = F(stepped)(F(unfactored)((MAT){{top.x, top.y, 0}, {bottom.x, bottom.y, 0}, 0}), false);
    F(term) a = {f.u.x, f.v.x, f.core.x.x}, b = {f.u.y, f.v.y, f.core.y.y};
    F(order)(&a, &b);
    a = F(flipped)(a, a.value < 0);
    b = F(flipped)(b, b.value < 0);
    VEC2 sigma = f.scale * (VEC2){a.value, b.value};
    return (F(svd2_result)){{{a.u.x, b.u.x}, {a.u.y, b.u.y}}, sigma, {{a.v.x, b.v.x}, {a.v.y, b.v.y}}};
}

typedef struct F(svd3_result) {
    MAT u;
    VEC3 sigma;
    MAT v;
} F(svd3_result);

/* U and V are rotations, so the last value has the sign of the determinant. */
ROUTINE(svd3_result, svd3, MAT m) {
    FACTORS f = F(diagonalised)(m, false);
    F(term) a = {f.u.x, f.v.x, f.core.x.x}, b = {f.u.y, f.v.y, f.core.y.y}, c = {f.u.z, f.v.z, f.core.z.z};
    F(order)(&a, &b);
    F(order)(&a, &c);
    F(order)(&b, &c);
    c = F(flipped)(c, (a.value < 0) != (b.value < 0));
    a = F(flipped)(a, a.value < 0);
    b = F(flipped)(b, b.value < 0);
    VEC3 sigma = f.scale * (VEC3){a.value, b.value, c.value};
    return (F(svd3_result)){F(transposed)((MAT){a.u, b.u, c.u}), sigma, F(transposed)((MAT){a.v, b.v, c.v})};
}

typedef struct F(eig3_result) {
    MAT q;
    VEC3 values;
} F(eig3_result);

/* Of the symmetric part, in no particular order. */
ROUTINE(eig3_result, eig3, MAT a) {
    MAT t = F(transposed)(a);
    FACTORS f = F(diagonalised)((MAT){(a.x + t.x) / 2, (a.y + t.y) / 2, (a.z + t.z) / 2}, true);
    return (F(eig3_result)){F(transposed)(f.v), f.scale * (VEC3){f.core.x.x, f.core.y.y, f.core.z.z}};
}

HELPER VEC3 F(direction)(VEC3 v, VEC3 otherwise) {
    REAL square = DOT(v, v);
    return square < SMALLEST ? otherwise : v / F(sqrt)(square);
}

typedef struct F(qr3_result) {
    MAT q, r;
} F(qr3_result);

/* Q is a rotation. Cross products keep it orthogonal when the columns are nearly parallel. */
ROUTINE(qr3_result, qr3, MAT a) {
    MAT scaled = F(transposed)(F(unfactored)(a).core), c = F(transposed)(a);
    VEC3 x = F(direction)(scaled.x, (VEC3){1, 0, 0}), normal = CROSS(x, scaled.y);
    VEC3 any_normal = F(direction)((VEC3){-x.y, x.x, 0}, (VEC3){0, 1, 0});
    VEC3 y = F(direction)(CROSS(normal, x), any_normal), z = CROSS(x, y);
    MAT r = {{DOT(x, c.x), DOT(x, c.y), DOT(x, c.z)}, {0, DOT(y, c.y), DOT(y, c.z)}, {0, 0, DOT(z, c.z)}};
    return (F(qr3_result)){F(transposed)((MAT){x, y, z}), r};
}
