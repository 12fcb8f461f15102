/* What each kind of plugin does, as its callers see it, and the macros by which a plugin exports that. */
#pragma once

#include "plugins/interfaces/bsdf.h"
#include "plugins/interfaces/emitter.h"
#include "plugins/interfaces/filter.h"
#include "plugins/interfaces/integrator.h"
#include "plugins/interfaces/sensor.h"
#include "plugins/interfaces/shape.h"
#include "plugins/interfaces/texture.h"
