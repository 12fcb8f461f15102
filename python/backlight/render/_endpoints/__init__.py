"""Emitters and sensors: where paths begin and end."""

from .emitter import Emitter, EmitterPtr
from .endpoint import Endpoint
from .scene_lights import SceneLights as SceneLights
from .sensor import ProjectiveCamera, Sensor, SensorPtr, parse_fov

__all__ = ["Emitter", "EmitterPtr", "Endpoint", "ProjectiveCamera", "Sensor", "SensorPtr", "parse_fov"]
