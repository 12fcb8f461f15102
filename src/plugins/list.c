#include "plugins/list.h"

#include "formats/number.h"
#include "plugins/reading.h"

#include <float.h>
#include <stdio.h>
#include <string.h>

#define SEPARATORS ", \t\r\n"

void bl_ask_list(bl_reading *r, const char *name, bl_slot *slot) {
    BL_LIST(float) list = {0};
    const char *at = bl_ask_string(r, name, "");
    while (*(at += strspn(at, SEPARATORS))) {
        double number = 0;
        at = bl_scan_double(&number, at);
        if (!at || !(fabs(number) <= FLT_MAX))
            bl_throw_at(BL_INVALID, bl_place_of(r, name), "\"%s\" must be a list of finite numbers", name);
        BL_APPEND(r->factory->arena, list, (float)number);
    }
    bl_slot_fill(slot, list.items, list.count);
}

void bl_write_list(bl_writing *w, const char *name, const bl_slot *slot) {
    if (!slot->edited) return;
    const float *values = slot->data;
    size_t room = sizeof bl_print_float(0).text + 2;
    char *text = BL_NEW(w->arena, char, slot->count *room + 1), *end = text;
    for (size_t i = 0; i < slot->count; i++)
        end += snprintf(end, room, "%s%s", i ? ", " : "", bl_print_float(values[i]).text);
    bl_write_property(w, (bl_property){.name = name, .kind = BL_PROPERTY_STRING, .string = text});
}
