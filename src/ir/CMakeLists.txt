bl_part(ir
  SOURCES build.c copy.c eval.c fold.c interpret.c interpret_memory.c ir.c launch.c math.c parse.c
          parse_token.c print.c verify.c verify_types.c
  USES bl_base)
