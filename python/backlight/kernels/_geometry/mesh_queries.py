"""Built-ins that read a mesh, trace rays against it and find its points."""

from collections.abc import Callable

from .._builtins.patterns import FLOAT32, INT32
from .._builtins.registry import Mismatch, Pattern, builtin
from .._ir import BOOL, F32, I32, U64, Reg, branch, call, constant, select
from .._language.arrays import of_resource
from .._types import Type, bool_, float32, int32, record
from .._value import Value, scalar
from .lookup import POINT, ask, find, find_rooted, give, i32, is_id, reg_of
from .objects import INDICES, MESH, POINTS, VELOCITIES
from .trees import Mesh, vec3

MeshQueryPoint = record("MeshQueryPoint", result=bool_, sign=float32, face=int32, u=float32, v=float32)
MeshQueryRay = record(
    "MeshQueryRay", result=bool_, sign=float32, face=int32, t=float32, u=float32, v=float32, normal=vec3
)


def _mesh(id_: Value) -> Reg:
    return find(id_, MESH, "Mesh")


def _vector(name: str, *arguments: Reg) -> Value:
    return Value(vec3, call(f"builtin.spatial.{name}", arguments, [F32] * 3))


def _search(name: str, result: Type, *arguments: Reg) -> Value:
    found, *rest = call(f"builtin.{name}", arguments, [I32, *result._layout_.kinds[1:]])
    return Value(result, [found.ne(0), *rest])


def _unpack(query: Value, **outputs: Value) -> Value:
    """For the older forms, which write to their arguments."""
    give(query.regs[0], list(outputs.values()), [query.member(name) for name in outputs])
    return query.member("result")


# --- Reading ---


@builtin(is_id)
def mesh_get(id: Value) -> Value:
    mesh = _mesh(id)

    def part(resource: int, dtype: Type) -> tuple[Reg, ...]:
        length = ask("spatial.words", I32, mesh, i32(resource)) / len(dtype._layout_.kinds)
        return of_resource(dtype, mesh + resource, length, differentiable=dtype is vec3).regs

    return Value(Mesh, [*part(POINTS, vec3), *part(VELOCITIES, vec3), *part(INDICES, int32)])


@builtin(is_id)
def mesh_get_bvh(id: Value) -> Value:
    """A mesh's id serves as its tree's."""
    _mesh(id)
    return scalar(id.reg.cast(U64))


@builtin(is_id, INT32)
def mesh_get_group_root(id: Value, group: Value) -> Value:
    return scalar(ask("spatial.group_root", I32, _mesh(id), group.reg))


@builtin(is_id, INT32)
def mesh_get_index(id: Value, index: Value) -> Value:
    return scalar(ask("spatial.corner_index", I32, _mesh(id), index.reg))


@builtin(is_id, INT32)
def mesh_get_point(id: Value, index: Value) -> Value:
    return _vector("corner", _mesh(id), i32(POINTS), index.reg)


@builtin(is_id, INT32)
def mesh_get_velocity(id: Value, index: Value) -> Value:
    return _vector("corner", _mesh(id), i32(VELOCITIES), index.reg)


@builtin(is_id, INT32, FLOAT32, FLOAT32)
def mesh_eval_position(id: Value, face: Value, bary_u: Value, bary_v: Value) -> Value:
    return _vector("interpolate", _mesh(id), i32(POINTS), face.reg, bary_u.reg, bary_v.reg)


@builtin(is_id, INT32, FLOAT32, FLOAT32)
def mesh_eval_velocity(id: Value, face: Value, bary_u: Value, bary_v: Value) -> Value:
    return _vector("interpolate", _mesh(id), i32(VELOCITIES), face.reg, bary_u.reg, bary_v.reg)


@builtin(is_id, INT32)
def mesh_eval_face_normal(id: Value, face: Value) -> Value:
    return _vector("face_normal", _mesh(id), face.reg)


# --- Rays ---


def _ray(id_: Value, root: Value | int, *others: Value) -> list[Reg]:
    return [*find_rooted(id_, MESH, "Mesh", root), *(reg for value in others for reg in value.regs)]


@builtin(is_id, POINT, POINT, FLOAT32, INT32)
def mesh_query_ray(id: Value, start: Value, dir: Value, max_t: Value, root: Value | int = -1) -> Value:
    return _search("mesh_rays.first", MeshQueryRay, *_ray(id, root, start, dir, max_t))


@builtin(is_id, POINT, POINT, *[FLOAT32] * 5, POINT, INT32, INT32, name="mesh_query_ray", updates=True)
def _mesh_query_ray_into(
    id: Value, start: Value, dir: Value, max_t: Value, t: Value, bary_u: Value, bary_v: Value, sign: Value,
    normal: Value, face: Value, root: Value | int = -1,
) -> Value:  # fmt: skip
    query = mesh_query_ray(id, start, dir, max_t, root)
    return _unpack(query, t=t, u=bary_u, v=bary_v, sign=sign, normal=normal, face=face)


@builtin(is_id, POINT, POINT, FLOAT32, INT32)
def mesh_query_ray_anyhit(id: Value, start: Value, dir: Value, max_t: Value, root: Value | int = -1) -> Value:
    return scalar(ask("mesh_rays.any", BOOL, *_ray(id, root, start, dir, max_t)))


@builtin(is_id, POINT, POINT, INT32)
def mesh_query_ray_count_intersections(id: Value, start: Value, dir: Value, root: Value | int = -1) -> Value:
    return scalar(ask("mesh_rays.count", I32, *_ray(id, root, start, dir)))


# --- Points ---


def _point_query(*options: Pattern, signed: bool = True) -> Callable[[Callable[..., Value]], None]:
    """Adds a query that takes an id, a point, a distance and options, and also its older form."""
    fields = ("sign", "face", "u", "v")[not signed :]
    outputs = [INT32 if field == "face" else FLOAT32 for field in fields]

    def register(define: Callable[..., Value]) -> None:
        def into(
            id: Value, point: Value, limit: Value, a: Value, b: Value, c: Value, *rest: Value, **named: Value
        ) -> Value:
            given = (a, b, c, *rest)
            if not len(fields) <= len(given) <= len(fields) + len(options):
                raise Mismatch
            query = define(id, point, limit, *given[len(fields) :], **named)
            return _unpack(query, **dict(zip(fields, given, strict=False)))

        builtin(is_id, POINT, FLOAT32, *options)(define)
        builtin(is_id, POINT, FLOAT32, *outputs, *options, name=define.__name__, updates=True)(into)

    return register


def _nearest(mesh: Reg, point: Value, limit: Value, sign: Callable[[], Reg] | None = None) -> Value:
    query = _search("mesh_points.nearest", MeshQueryPoint, mesh, *point.regs, limit.reg)
    if sign is None:
        return query
    found, unknown, *rest = query.regs
    return Value(MeshQueryPoint, [found, *branch(found, lambda: [sign()], lambda: [unknown]), *rest])


def _vote(mesh: Reg, point: Value) -> Reg:
    return ask("mesh_rays.sign_by_vote", F32, mesh, *point.regs)


@_point_query(signed=False)
def mesh_query_point_no_sign(id: Value, point: Value, max_dist: Value) -> Value:
    return _nearest(_mesh(id), point, max_dist)


@_point_query(signed=False)
def mesh_query_furthest_point_no_sign(id: Value, point: Value, min_dist: Value) -> Value:
    return _search("mesh_points.furthest", MeshQueryPoint, _mesh(id), *point.regs, min_dist.reg)


@_point_query()
def mesh_query_point(id: Value, point: Value, max_dist: Value) -> Value:
    mesh = _mesh(id)
    return _nearest(mesh, point, max_dist, lambda: _vote(mesh, point))


@_point_query(FLOAT32)
def mesh_query_point_sign_normal(
    id: Value, point: Value, max_dist: Value, epsilon: Value | float = 1e-3
) -> Value:
    arguments = _mesh(id), *point.regs, max_dist.reg, reg_of(epsilon, F32)
    return _search("mesh_points.nearest_signed", MeshQueryPoint, *arguments)


@_point_query(INT32, FLOAT32)
def mesh_query_point_sign_parity(
    id: Value,
    point: Value,
    max_dist: Value,
    n_sample: Value | int = 1,
    perturbation_scale: Value | float = 0.1,
) -> Value:
    mesh = _mesh(id)
    arguments = mesh, *point.regs, reg_of(n_sample, I32), reg_of(perturbation_scale, F32)
    return _nearest(mesh, point, max_dist, lambda: ask("mesh_rays.sign_by_parity", F32, *arguments))


@_point_query(FLOAT32, FLOAT32)
def mesh_query_point_sign_winding_number(
    id: Value, point: Value, max_dist: Value, accuracy: Value | float = 2.0, threshold: Value | float = 0.5
) -> Value:
    """Without `support_winding_number` it takes the vote of `mesh_query_point`, as Warp does."""
    mesh = _mesh(id)

    def by_winding() -> list[Reg]:
        winding = ask("mesh_points.winding_number", F32, mesh, *point.regs, reg_of(accuracy, F32))
        return [select(winding > reg_of(threshold, F32), constant(F32, -1), 1)]

    def sign() -> Reg:
        return branch(ask("mesh_points.has_dipoles", BOOL, mesh), by_winding, lambda: [_vote(mesh, point)])[0]

    return _nearest(mesh, point, max_dist, sign)
