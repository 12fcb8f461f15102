/* An object carries its bitcode in a section that is not loaded. The linker joins those sections, and so
 * tells exactly which objects and members of archives are in the program. A record is a size, flags and
 * bitcode, padded to 8 bytes. */
#include "cc/driver/driver.h"

#include <elf.h>

const char *cc_record_assembly(const char *bitcode_path, uint64_t flags) {
    return CC_FORMAT(".pushsection " CC_SECTION ",\"\",%%progbits\n.balign 8\n.quad 2f - 1f, %u\n"
                     "1: .incbin \"%s\"\n2: .balign 8\n.popsection\n",
                     (unsigned)flags, bitcode_path);
}

static const char *part(bl_text file, uint64_t offset, uint64_t size) {
    if (offset > file.size || size > file.size - offset) cc_fail("the linker's output is damaged");
    return file.data + offset;
}

static Elf64_Shdr section(bl_text file, const Elf64_Ehdr *header, uint32_t index) {
    Elf64_Shdr found;
    memcpy(&found, part(file, header->e_shoff + index * sizeof found, sizeof found), sizeof found);
    return found;
}

static void add_records(cc_records *records, bl_text file, Elf64_Shdr from) {
    for (uint64_t at = from.sh_offset; at < from.sh_offset + from.sh_size;) {
        uint64_t head[2];
        memcpy(head, part(file, at, sizeof head), sizeof head);
        CC_APPEND(*records, (cc_record){part(file, at + sizeof head, head[0]), head[0], head[1]});
        at += sizeof head + (head[0] + 7) / 8 * 8;
    }
}

cc_records cc_read_records(const char *elf_path) {
    bl_text file = cc_read(elf_path);
    Elf64_Ehdr header;
    memcpy(&header, part(file, 0, sizeof header), sizeof header);
    if (memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_ident[EI_CLASS] != ELFCLASS64)
        cc_fail("only 64-bit ELF programs are supported");
    cc_records records = {0};
    for (uint32_t i = 0; i < header.e_shnum; i++) {
        Elf64_Shdr each = section(file, &header, i), names = section(file, &header, header.e_shstrndx);
        if (cc_equal(part(file, names.sh_offset + each.sh_name, 1), CC_SECTION))
            add_records(&records, file, each);
    }
    return records;
}
