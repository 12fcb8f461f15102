/* The machine code for a baked scene. */
#pragma once

#include "context/context.h"
#include "render/bake/bake.h"

/* The functions of its program, which on the CPU take a first element and an end. The stages that resume
 * after each cut come last. */
enum { BL_STAGE_START, BL_STAGE_FINISH, BL_STAGE_INTERSECT, BL_STAGE_WEIGH, BL_STAGE_RESUME };

/* A card answers whole rays where the CPU only intersects shapes. */
enum { BL_STAGE_ANSWER = BL_STAGE_INTERSECT };

typedef enum bl_question { BL_ASKS_NOTHING, BL_ASKS_NEAREST, BL_ASKS_ANY } bl_question;

enum { BL_MAX_CUTS = 8, BL_LARGEST_QUEUE = 33 * 16 /* paths, on the CPU */ };

/* The program's notes: what its driver has to know. See passes/cut.h. Without cuts, the first stage is the
 * whole kernel. */
typedef struct bl_queue_layout {
    uint32_t capacity, columns, finished_columns, cut_count; /* on a card the first is that of a block */
    uint32_t loops;                                          /* a path may make more than one trip */
    uint32_t written_tables;                                 /* the set of a chain's */
    uint32_t walks;                                          /* it has rays that no driver answers */
    struct {
        bl_question question;
        uint32_t request, answer;
    } cuts[BL_MAX_CUTS];
} bl_queue_layout;

typedef enum bl_pass_mode { BL_PASS_VALUES, BL_PASS_FORWARD, BL_PASS_BACKWARD } bl_pass_mode;

typedef struct bl_code_request {
    const bl_baked *baked;
    bl_facts facts;
    bl_pass_mode mode;
    bool spreads;
    const char *kernel; /* if it is not the layer's own. A derivative's has the mode after its name */
} bl_code_request;

/* Only a structure that has not been seen before is compiled, and then `*compiled` is set. */
bl_status bl_code_for(bl_kept_code **out, bool *compiled, bl_context *context,
                      const bl_code_request *request);
