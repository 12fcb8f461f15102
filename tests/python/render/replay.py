"""Path replay as a user would write it: light sampling, MIS and both modes in one symbolic loop."""

from backlight import jit as dr
from backlight import render as mi
from backlight.render.ad.integrators.common import RBIntegrator, mis_weight


def direct_light(scene, si, bsdf, u, active, attached):
    light, weight = scene.sample_emitter_direction(si, u, True, active)
    active = active & (light.pdf > 0)
    with dr.resume_grad(when=attached):
        if attached:
            radiance = scene.eval_emitter_direction(si, light, active)
            weight = dr.replace_grad(weight, dr.select(active, radiance / light.pdf, 0))
        value, pdf = bsdf.eval_pdf(mi.BSDFContext(), si, si.to_local(light.d), active)
        return value * weight * dr.select(light.delta, 1, mis_weight(light.pdf, pdf))


class Replay(RBIntegrator):
    @dr.syntax
    def sample(self, mode, scene, sampler, ray, δL, state_in, active, **unused):
        attached = mode != dr.ADMode.Primal
        ray, active, depth = mi.Ray3f(ray), mi.Bool(active), mi.UInt32(0)
        radiance = mi.Spectrum(state_in if attached else 0)
        δL = mi.Spectrum(0 if δL is None else δL)
        throughput = mi.Spectrum(1)
        last, last_pdf, was_delta = dr.zeros(mi.Interaction3f), mi.Float(1), mi.Bool(True)

        while dr.hint(active, max_iterations=self.max_depth):
            si = scene.ray_intersect(ray, active)
            bsdf = si.bsdf(ray)
            met = mi.DirectionSample3f(scene, si, last)
            share = mis_weight(last_pdf, scene.pdf_emitter_direction(last, met, ~was_delta))
            goes_on = si.is_valid() & (depth + 1 < self.max_depth)
            smooth = goes_on & mi.has_flag(bsdf.flags(), mi.BSDFFlags.Smooth)
            lit = direct_light(scene, si, bsdf, sampler.next_2d(), smooth, attached)
            with dr.resume_grad(when=attached):
                local = throughput * (share * met.emitter.eval(si) + lit)
            bounce, weight = bsdf.sample(mi.BSDFContext(), si, sampler.next_1d(), sampler.next_2d(), goes_on)
            radiance = radiance - local if attached else radiance + local

            if dr.hint(attached, mode="scalar"):
                with dr.resume_grad():
                    onward = radiance * dr.relative_grad(bsdf.eval(mi.BSDFContext(), si, bounce.wo, goes_on))
                    if dr.hint(mode == dr.ADMode.Backward, mode="scalar"):
                        dr.backward_from(δL * (local + onward))
                    else:
                        δL += dr.forward_to(local + onward)

            throughput *= weight
            ray = si.spawn_ray(si.to_world(bounce.wo))
            last = mi.Interaction3f(si.t, si.time, si.wavelengths, si.p, si.n)
            last_pdf, was_delta = bounce.pdf, mi.has_flag(bounce.sampled_type, mi.BSDFFlags.Delta)
            depth[si.is_valid()] += 1
            active = goes_on & (dr.max(throughput) > 0)

        return (δL if attached else radiance), depth > 0, [], radiance
