/* Complex indices of refraction, by name. The measurements are from the publications named by first author
 * and year, as collected in the refractiveindex.info database (CC0; Polyanskiy, Scientific Data 11, 2024). As
 * in Mitsuba, η and k are each reduced to RGB as if they were light. */
#include "plugins/bsdfs/bsdf.h"

#include <string.h>

#define MATERIALS(X) \
    X("none", 0, 0, 0, 1, 1, 1) \
    X("a-C", 2.944, 2.227, 1.968, 0.8875, 0.7993, 0.8153)   /* Arakawa 1977 */ \
    X("Ag", 0.1733, 0.1261, 0.1249, 4.613, 2.964, 2.018)    /* Rakić 1998 */ \
    X("Al", 1.745, 0.9331, 0.5326, 9.12, 6.219, 4.825)      /* Rakić 1995 */ \
    X("AlSb", 4.699, 4.067, 4.519, 0.07621, 0.1455, 1.177)  /* Djurišić 2000 */ \
    X("Au", 0.1256, 0.3499, 1.41, 4.325, 2.22, 1.567)       /* Olmon 2012 */ \
    X("Be", 4.15, 3.168, 2.77, 3.827, 2.988, 2.855)         /* Rakić 1998 */ \
    X("Cr", 5.239, 3.329, 1.999, 5.69, 4.665, 4.02)         /* Sytchkova 2021 */ \
    X("CsI", 2.145, 1.702, 1.662, 0, 0, 0)                  /* Li 1976 */ \
    X("Cu", 0.2134, 0.9194, 1.104, 3.922, 2.457, 2.135)     /* Hagemann 1975 */ \
    X("d-C", 2.906, 2.298, 2.226, 0, 0, 0)                  /* Peter 1923 */ \
    X("Hg", 2.399, 1.44, 0.9094, 6.327, 4.371, 3.422)       /* Inagaki 1981 */ \
    X("Ir", 3.013, 2.004, 1.55, 6.245, 4.428, 3.555)        /* Roberts 1986 */ \
    X("K", 0.06421, 0.04647, 0.03786, 2.101, 1.351, 0.9124) /* Smith 1969 */ \
    X("Li", 0.2655, 0.1948, 0.2217, 3.54, 2.311, 1.669)     /* Rasigni 1977 */ \
    X("MgO", 2.091, 1.652, 1.595, 0, 0, 0)                  /* Stephens 1952 */ \
    X("Mo", 4.162, 3.188, 2.529, 4.272, 3.46, 3.202)        /* Kirillova 1971 */ \
    X("Na", 0.05981, 0.05583, 0.06217, 3.176, 2.115, 1.578) /* Smith 1969 */ \
    X("Nb", 3.5, 2.762, 2.375, 3.416, 2.737, 2.551)         /* Weaver 1973 */ \
    X("Ni", 2.432, 1.705, 1.482, 4.461, 3.058, 2.363)       /* Rakić 1998 */ \
    X("Rh", 2.586, 1.86, 1.554, 6.782, 4.703, 3.976)        /* Weaver 1977 */ \
    X("SiC", 3.171, 2.524, 2.477, 0, 0, 0)                  /* Wang 2013 */ \
    X("Te", 3.274, 1.76, 1.078, 3.823, 2.821, 2.171)        /* Guo 2022 */ \
    X("Te-e", 2.692, 1.457, 0.8919, 4.757, 3.305, 2.546)    /* Guo 2022 */ \
    X("ThF4", 1.82, 1.436, 1.385, 0, 0, 0)                  /* Heitmann 1968 */ \
    X("TiC", 3.701, 2.837, 2.582, 3.266, 2.352, 2.173)      /* Pflüger 1984 */ \
    X("TiN", 1.648, 1.151, 1.38, 3.368, 1.944, 1.102)       /* Pflüger 1984 */ \
    X("TiO2", 3.454, 2.804, 2.898, 0, 0, 0)                 /* Devore 1951 */ \
    X("TiO2-e", 3.108, 2.514, 2.574, 0, 0, 0)               /* Devore 1951 */ \
    X("V", 4.212, 3.759, 3.275, 3.602, 2.919, 3.165)        /* Johnson 1974 */ \
    X("VC", 3.658, 2.753, 2.533, 3.068, 2.199, 1.963)       /* Pflüger 1984 */ \
    X("VN", 2.866, 2.119, 1.94, 3.032, 2.056, 1.616)        /* Pflüger 1984 */ \
    X("W", 4.367, 3.313, 3.011, 3.506, 2.606, 2.269)        /* Weaver 1975 */
#define NAME(name, ...) name,
#define INDICES(name, ...) {__VA_ARGS__},

static const char *const names[] = {MATERIALS(NAME) NULL};
static const float indices[][6] = {MATERIALS(INDICES)};

/* Mitsuba has some from a second source too, with a suffix. Here that is another name for the same. */
static uint32_t ask_material(bl_reading *r) {
    const char *name = bl_ask_string(r, "material", "none"), *suffix = strstr(name, "_palik");
    for (uint32_t i = 0; suffix && names[i]; i++)
        if (strlen(names[i]) == (size_t)(suffix - name) && !strncmp(names[i], name, suffix - name)) return i;
    return bl_ask_choice(r, "material", names, 0);
}

static void fill(bl_reading *r, bl_slot *slot, const float *rgb, bool grey) {
    if (slot->child) return;
    bl_adopt_child(r, slot,
                   grey ? bl_imply_number(r, rgb[0]) : bl_imply_colour(r, (bl_vec3){rgb[0], rgb[1], rgb[2]}));
}

void bl_ask_metal(bl_reading *r, bl_slot *eta, bl_slot *k) {
    uint32_t material = ask_material(r);
    fill(r, eta, indices[material], material == 0);
    fill(r, k, indices[material] + 3, material == 0);
}
