/* The card's side of pass.h, whose functions come here. Their sums, adjoints and gradients are on the card.
 */
#pragma once

#include "render/driver/pass.h"

/* Refuses what only the CPU does. */
bl_status bl_card_pass_check(const bl_pass *pass);

bl_status bl_card_pass_run_elements(bl_pass *pass, uint32_t count);
bl_status bl_card_pass_add_up(float *sums, bl_pass *pass, uint32_t channels, bool weighs);
bl_status bl_card_pass_backward(float *const *gradients, bl_pass *pass, const float *adjoint);
