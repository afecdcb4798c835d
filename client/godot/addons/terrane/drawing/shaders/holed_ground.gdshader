// Discarding costs the early depth test, so only tiles with holes do it.
shader_type spatial;

#define HOLES
#include "ground.gdshaderinc"
