/* Every kernel, for vectors of LANES floats. Each `kernels_*.c` compiles this for one kind of processor. */

#include "chain.h"
#include "depthwise.h"
#include "fourier.h"
#include "interpolate.h"
#include "map.h"
#include "move.h"
#include "product.h"
#include "recurrent.h"
#include "reduce.h"
#include "select.h"
#include "winograd.h"

#define AS_KERNEL(name) run_##name,
const Kernel KERNEL_TABLE[] = {STEP_KINDS(AS_KERNEL)};
