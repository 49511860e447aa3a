/* Every instruction. README.md explains the notation. */

#include "instructions/moves.h"
#include "instructions/arithmetic.h"
#include "instructions/comparisons.h"
#include "instructions/conversions.h"
#include "instructions/containers.h"
#include "instructions/iteration.h"
#include "instructions/interpolation.h"
#include "instructions/instances.h"
#include "instructions/calls.h"
#include "instructions/control.h"
#include "instructions/library.h"
#include "instructions/math.h"
